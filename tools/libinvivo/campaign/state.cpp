#include "tools/libinvivo/campaign/state.h"

#include "typesys/support/text.h"

#include <gsl/util>

namespace invivo::campaign {
namespace {

using worker::Reply;
using worker::Request;

std::size_t indexOf(const State &state, const Job &job) {
  return *std::ranges::find_if(job.point.jobs, [&](std::size_t index) {
    return &state.jobs[index] == &job;
  });
}

} // namespace

bool State::hasDiscoveredPoints() const {
  return options.points.empty() &&
         std::ranges::any_of(images, [](const Image &image) {
           return image.sightings.front().role != Role::Named;
         });
}

bool State::isUsable(const Job &job) const {
  return schedule.entries[indexOf(*this, job)].isUsable;
}

void State::setAside(Job &job, const std::string &reason) {
  schedule.entries[indexOf(*this, job)].isUsable = false;
  // Or it would be taken over from another shard.
  job.isOwn = true;
  if (reason.empty())
    return;
  job.point.obstacle = reason;
  noteSkipped(job.target.plan, reason);
}

void State::note(const std::string &text) {
  if (std::ranges::count(summary.notes, text) > 0)
    return;
  summary.notes.push_back(text);
  observer.onNote(text);
}

void State::noteSkipped(const Plan &plan, const std::string &reason) {
  note(fmt::format("skipped a snapshot of '{}': {}", plan.function, reason));
}

tl::unexpected<Error> State::nothingExecuted() const {
  if (observer.isCancelled())
    return fail("interrupted before anything was executed");
  return fail("nothing in {} was executed{}", namesOf(images),
              summary.notes.empty() ? "" : ", for the reasons above");
}

Result<Reply> Lane::runOnce(const FuzzedPoint &point, const Target &target,
                            const Request &request, WorkerObserver observer) {
  using Phase = Progress::Phase;
  const auto outer = activity;
  const auto restore = gsl::finally([&] { activity = outer; });
  const std::vector<LoadedFile> &files = target.snapshot().files;
  observer.held = &state.mutex;
  observer.onTick = [&, onTick = observer.onTick](worker::Status &status,
                                                  std::uint64_t edges) {
    const std::uint64_t compiling = status.compilingFile;
    // Each worker counts from nothing, as it loads the corpus.
    std::uint64_t &mostEdges = state.edges[&point];
    mostEdges = std::max(mostEdges, edges);
    activity = {
        !status.isRunningCode                         ? Phase::Compiling
        : request.task == Request::Task::Fuzz         ? Phase::Fuzzing
        : request.task == Request::Task::MeasureLines ? Phase::MeasuringLines
                                                      : Phase::Checking,
        point.label,
        compiling - 1 < files.size()
            ? target.image->sourceFiles[files[compiling - 1].source].path
            : "",
        status.compiledFiles,
        status.totalFiles,
        mostEdges};
    return onTick(status, edges);
  };
  return runWorker(request, observer);
}

Result<Reply> Lane::run(const FuzzedPoint &point, const Target &target,
                        const Request &request) {
  // What has been found is still confirmed and counted, if that is quick.
  constexpr unsigned ticksOfGrace = 30;
  unsigned lateTicks = 0;
  const auto onTick = [&](worker::Status &status, std::uint64_t) -> Result<> {
    const bool isPreparation = request.task == Request::Task::Survey ||
                               request.task == Request::Task::Probe;
    if (state.failure || (isPreparation && state.isStopping()))
      return interrupted();
    if (request.task == Request::Task::Minimise)
      status.shouldStop = state.isStopping();
    if (state.isStopping() && request.task == Request::Task::MeasureLines)
      status.shouldStop = status.isRunningCode && ++lateTicks > ticksOfGrace;
    return {};
  };
  for (unsigned attemptsLeft = 3;;) {
    Reply reply = INVIVO_TRY(runOnce(point, target, request, {onTick}));
    if (!reply.hasDied || --attemptsLeft == 0 || state.isStopping())
      return reply;
  }
}

Result<> Lane::doOnce(Readiness &readiness,
                      const std::function<Result<>()> &work) {
  state.changed.wait(state.mutex,
                     [&] { return readiness != Readiness::Underway; });
  if (readiness == Readiness::Yes)
    return {};
  readiness = Readiness::Underway;
  bool isDone = false;
  const auto tell = gsl::finally([&] {
    readiness = isDone ? Readiness::Yes : Readiness::No;
    state.changed.notify_all();
  });
  INVIVO_TRY(work());
  isDone = true;
  return {};
}

} // namespace invivo::campaign
