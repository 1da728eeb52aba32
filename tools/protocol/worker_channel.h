// How a worker and the engine talk. The request is a file. Any number of events
// come back through a pipe, and then one last message. Counters are in shared
// memory.
#pragma once

#include "tools/protocol/worker_tasks.h"

#include <atomic>

namespace invivo::worker {

/// The worker's descriptors.
enum Channel : std::uint8_t { RequestFile = 3, ReplyPipe = 4, StatusFile = 5 };

/// A file that is to be added to the corpus, or with no content, removed.
struct CorpusChange {
  std::string name;
  std::optional<std::string> content;
};

/// The waypoints that a worker holds now.
struct WaypointReport {
  struct Domain {
    Ids names;
    Record best;
  };
  std::map<std::string, Domain> domains;
  /// The content of the waypoints that no earlier report had. The final report
  /// has all of them, as another worker may have had one removed meanwhile.
  Texts inputs;
  /// All starting inputs have run, so any other waypoint is superseded.
  bool isComplete = false;
  /// The starting inputs that coverage needs too.
  Ids usefulInputs;
};

/// The worker would be faster with these optimised.
struct RanQuickCode {
  Sources sources;
};

using Event = std::variant<Finding, CorpusChange, WaypointReport, RanQuickCode>;

/// The task has to start again with these files optimised. If there are none,
/// it needs the functions that were left out.
struct NeedsOtherCode {
  Sources sources;
};

/// The snapshot cannot serve, though the job can go on with others.
struct Unsuitable {
  std::string reason;
  /// Set by the engine: the worker was at fault, and not the snapshot.
  bool hasDied = false;
};

/// An Error ends the whole job.
using Message = std::variant<
    Error, Event, NeedsOtherCode, Unsuitable, CalibrateTask::Answer,
    ObserveTask::Answer, ProbeTask::Answer, TrySamplesTask::Answer,
    ShortenTask::Answer, LearnProtocolTask::Answer, TryDriversTask::Answer,
    FuzzTask::Answer, ReplayTask::Answer, MinimiseTask::Answer,
    PromoteTask::Answer, ProveTask::Answer, RunCorpusTask::Answer,
    MinimiseCorpusTask::Answer, MeasureLinesTask::Answer,
    FindBranchesTask::Answer, ExportTask::Answer, CompileTask::Answer>;

struct Status {
  std::atomic<std::uint64_t> compiledFiles;
  std::atomic<std::uint64_t> totalFiles;
  /// Among the snapshot's files, from 1; 0 while all came from the cache.
  std::atomic<std::uint64_t> compilingFile;
  /// The driver whose trial is under way, from 1.
  std::atomic<std::uint64_t> triedDriver;
  std::atomic<std::uint64_t> executions;
  /// With those that only check or repeat another.
  std::atomic<std::uint64_t> allExecutions;
  std::atomic<double> seconds;
  std::atomic<bool> isRunningCode;
  /// The starting inputs have been read and run, which took this much.
  std::atomic<bool> hasLoaded;
  std::atomic<std::uint64_t> loadingRuns;
  std::atomic<double> loadingSeconds;
  /// The engine sets these two. The second answers RanQuickCode.
  std::atomic<bool> shouldStop;
  std::atomic<bool> hasBetterCode;
};

std::string encode(const Request &request);
Result<Request> decodeRequest(std::string bytes);

/// In the worker. The second sends the last message, and ends the process.
void send(const Event &event);
[[noreturn]] void finish(const Message &message);

/// Takes the first message off the front of `stream`, if it is all there.
std::optional<Message> takeMessage(std::string &stream);

} // namespace invivo::worker
