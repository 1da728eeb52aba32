// The worker's half of each task in worker_tasks.h. A task that finds the
// snapshot unsuitable, or fails, calls `finish` itself.
#pragma once

#include "tools/triage/judge/verdict.h"
#include "tools/triage/triage.h"
#include "tools/worker/observing/observe.h"
#include "tools/worker/observing/samples.h"
#include "tools/worker/observing/shortening.h"

namespace invivo::worker {

CalibrateTask::Answer perform(Session &session, const CalibrateTask &task,
                              Status &status);
LearnProtocolTask::Answer
perform(Session &session, const LearnProtocolTask &task, Status &status);
TryDriversTask::Answer perform(Session &session, const TryDriversTask &task,
                               Status &status);
[[noreturn]] void perform(Session &session, const FuzzTask &task,
                          Status &status);
ReplayTask::Answer perform(Session &session, const ReplayTask &task,
                           Status &status);
[[noreturn]] void perform(Session &session, const DebugTask &task,
                          Status &status);
RunCorpusTask::Answer perform(Session &session, const RunCorpusTask &task,
                              Status &status);
MinimiseCorpusTask::Answer
perform(Session &session, const MinimiseCorpusTask &task, Status &status);
MeasureLinesTask::Answer perform(Session &session, const MeasureLinesTask &task,
                                 Status &status);
FindBranchesTask::Answer perform(Session &session, const FindBranchesTask &task,
                                 Status &status);
ExportTask::Answer perform(Session &session, const ExportTask &task,
                           Status &status);

ProveTask::Answer perform(Session &session, const ProveTask &task,
                          Status &status);

inline auto perform(Session &session, const ObserveTask & /*task*/,
                    Status & /*status*/) {
  Trial trial(session);
  return session.plan.isOfInputs() ? observeInputs(trial) : observeCall(trial);
}
inline auto perform(Session &session, const TrySamplesTask &task,
                    Status & /*status*/) {
  return trySamples(session, task);
}
inline auto perform(Session &session, const ShortenTask &task,
                    Status & /*status*/) {
  return shorten(session, task);
}
inline auto perform(Session &session, const PromoteTask &task,
                    Status & /*status*/) {
  return promote(session, task);
}
inline auto perform(Session &session, const ProbeTask & /*task*/,
                    Status & /*status*/) {
  return probe(session);
}
inline auto perform(Session &session, const MinimiseTask &task,
                    Status &status) {
  return minimise(session, task, status);
}

} // namespace invivo::worker
