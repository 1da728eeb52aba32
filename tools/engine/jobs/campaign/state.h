// What the stages of a campaign share.
//
// Each slice and each chore has a Runner: a thread with one worker at a time.
// It holds State::mutex at all times, except while it waits for a worker or for
// another runner. So anything may have changed after a request or
// Runner::doOnce, and nothing else needs a lock.
#pragma once

#include "tools/engine/jobs/campaign/campaign.h"
#include "tools/engine/planning/change.h"
#include "tools/engine/planning/driver_choice.h"
#include "tools/engine/planning/schedule.h"
#include "tools/engine/planning/targets.h"
#include "tools/engine/planning/unreached_code.h"
#include "tools/engine/store/exchange.h"
#include "tools/engine/workers/experiments.h"
#include "tools/model/formats/campaign_files.h"

#include <condition_variable>

namespace invivo::campaign {

using Clock = std::chrono::steady_clock;

enum class Readiness : std::uint8_t { No, Underway, Yes };

/// One --synthesize.
struct Synthesis {
  /// A function's name, or "auto".
  std::string request;
  std::vector<synthesis::Basis> bases;
  /// Inputs to start from: the hosts' own calls, and calls on the project's
  /// files.
  Texts seeds;
  /// Whether its drivers have been tried.
  Readiness readiness = Readiness::No;
};

struct FuzzedPoint : Point {
  /// With the parameter types, where the images hold overloads.
  std::string label;
  /// Null for a captured point. Otherwise the plans get their drivers from the
  /// trial.
  Synthesis *synthesis = nullptr;
  bool invents = false;
  Readiness readiness = Readiness::No;
  /// Indexes in State::jobs.
  std::vector<std::size_t> jobs;
  Corpus corpus;
  /// The corpus as it was at the start, if other shards have some of the
  /// snapshots. They may need these inputs, so none is pruned.
  Names inherited;
  /// Empty without --exchange.
  std::optional<Exchange> exchange;
  /// Where the starting inputs are. The first folder is the corpus.
  std::vector<std::string> inputFolders;
  /// The inputs that are calls which the host made.
  Names seeds;
  std::uint64_t maxLength = 0;
  /// Within State::stored.
  StoredPoint *stored = nullptr;
  /// Why its last snapshot was set aside.
  std::string obstacle;
  bool hasHung = false;
  /// For its next slice.
  std::string lessons;
  /// Its part of the work that goes by rank, before its unreached code counts.
  double weight = 1;
  std::optional<UnreachedCode::Reach> reach;

  /// The numbers that have passed their trial on any of its snapshots.
  Names observedNumbers;
  /// Its next slice waits for them, as they may repair the plan or name a loop.
  unsigned awaitedVerdicts = 0;

  std::set<bool> announcedUntils;
  /// These two leave out earlier campaigns on the folder.
  std::uint64_t executions = 0;
  double seconds = 0;

  bool isWholeInterface() const {
    return synthesis && synthesis->request == synthesis::automatic;
  }
};

/// The names of inputs, with the second of the campaign that each is from.
using DatedInputs = std::map<std::string, double>;

/// A snapshot that is being fuzzed.
struct Job {
  FuzzedPoint &point;
  Target &target;
  /// In State::jobs, and in Schedule::entries.
  std::size_t index = 0;
  /// In StoredPoint::snapshots.
  std::string key;
  Readiness readiness = Readiness::No;
  /// False if the snapshot belongs to another shard.
  bool isOwn = true;
  double shortShare = 0;
  /// It is tried before any snapshot of the point is fuzzed. Of very many, the
  /// first few are, and the others only before their own first slices.
  bool speaksForPoint = false;
  bool hasPassedProbes = false;
  /// Slices in a row in which its worker soon died.
  unsigned deaths = 0;
  /// Whether the lines of its captured call have been counted.
  bool isMeasured = false;
  bool hasLoadedOnce = false;
  Names measured;
  /// Of the slices whose lines wait to be counted. The gain lacks those.
  struct Uncounted {
    DatedInputs inputs;
    Schedule::Yield yield;
  };
  std::optional<Uncounted> uncounted;
  bool isBeingCounted = false;
  /// What its next count of lines also checks.
  worker::Inspection inspection;
  bool hasSuspects = false;
  /// The inputs of other points that it has been offered.
  Names offered;
  /// When it last ran the corpus: the inputs that added no coverage, and the
  /// rest.
  Names redundant;
  Names useful;
  /// The files that were optimised between its slices. They are compiled again
  /// if the cache has lost them.
  worker::Sources optimised;
};

/// A finding of the last campaign. It stays listed until it has been run again.
struct EarlierFinding {
  SavedFinding finding;
  Plan plan;
  Readiness readiness = Readiness::No;
  /// It has happened again, or is known to be gone. A worker that died settles
  /// nothing.
  bool isSettled = false;
};

struct Optimisation {
  Job *job = nullptr;
  worker::Sources sources;
};

inline double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Ends a runner's work once the campaign is stopping. It is no failure.
inline tl::unexpected<Error> interrupted() { return tl::unexpected(Error()); }

/// One of the --jobs.
struct Lane {
  /// The time that it has spent fuzzing, and that its slices have yet to spend.
  double seconds = 0;
  double promised = 0;
  /// A second starts up while the first comes to its end.
  unsigned slices = 0;
  /// These three are of the latest slice.
  std::uint64_t serial = 0;
  const FuzzedPoint *point = nullptr;
  Clock::time_point nextStart;
};

struct Runner;
using Chore = std::function<Result<>(Runner &)>;

struct State {
  const JobOptions &options;

  const std::vector<Image> &images;
  Path scratch;
  const OutputFolder *output = nullptr;
  /// The path of the user's dictionary, rewritten for libFuzzer; or empty.
  std::string dictionary;
  /// The given one, or else the guessed.
  Path sourceRoot;
  std::vector<DomainChoice> domains;
  /// The diff, in the images' source files.
  Change change;
  std::deque<synthesis::Catalog> catalogs;
  /// The names that --synthesize has, or gets by default.
  Texts requests;
  std::deque<Synthesis> syntheses;
  /// Where samples may be, and those that have been found there.
  worker::FileGroups projectFiles;
  std::set<Path> sampleFiles;
  UnreachedCode unreachedCode;
  /// For drivers: the data of the captured calls, and of the user's corpus.
  std::vector<std::string> samples;
  /// As in FuzzTask::Answer.
  std::set<std::string> unlisted;
  /// The best ranked first.
  std::deque<FuzzedPoint> points;
  std::deque<Job> jobs;
  /// The points with no snapshot that can be fuzzed.
  std::vector<Point> unfit;
  /// By linkage name, once the slices are over.
  std::map<std::string, CodeBehind> codeBehind;
  /// For the progress: the most edges that any worker has counted.
  std::map<const FuzzedPoint *, std::uint64_t> edges;
  Schedule schedule;
  StoredSchedule stored;
  bool hasUnsavedSlices = false;
  /// The captured lines, and those of every point.
  Lines reached;
  /// By the first snapshot of a process, whether its run came to the end.
  std::map<const Snapshot *, bool> measuredProcesses;
  /// The lines that other content in a program's input files has turned on or
  /// off.
  Lines varied;
  /// The IDs of the findings that a run from main has shown too.
  Names shownFromMain;
  /// Those whose script this campaign has written.
  Names ownReproducers;
  /// The first snapshots of the processes that have been run from their start.
  std::set<const Snapshot *> startedProcesses;
  std::vector<EarlierFinding> earlier;
  /// The faults that workers need not report again, as Finding::knownAs has
  /// them.
  std::set<std::string> knownFindings;
  std::vector<Loop> knownLoops;
  /// The seconds of the earlier campaigns on this code.
  double earlierSeconds = 0;
  /// Without its points and lines, which `summarize` adds, and with the
  /// accepted findings among the others.
  Summary summary;
  /// The executions that running slices have been given and have not yet made.
  std::uint64_t promisedRuns = 0;

  /// With --runs: the files that have run as quick code. Later slices wait
  /// until they are optimised.
  std::map<const Image *, worker::Sources> hotSources;
  /// Without --runs, they are optimised in the background. The first entry is
  /// under way.
  std::deque<Optimisation> optimisations;

  /// What slices have left to do, the oldest first.
  std::deque<Chore> chores;

  std::mutex mutex;
  std::condition_variable_any changed;
  std::deque<Runner *> runners;
  /// The first error, which ends the campaign.
  std::optional<Error> failure;

  bool isStopping() const { return failure || options.isCancelled(); }
  /// Whether chores and preparations are done beside the slices.
  bool worksAhead() const { return !options.runs; }
  double secondsOfLane() const {
    return options.seconds.value_or(Schedule::unlimited);
  }
  worker::Setup setupFor(const Target &target) const {
    return invivo::setupFor(target, options, scratch);
  }
  synthesis::Catalog &catalogOf(const Image &image) {
    return catalogs[&image - images.data()];
  }
  /// Whether the capture chose the points, and not the user.
  bool hasDiscoveredPoints() const;
  bool fuzzesWholeInterface() const {
    return std::ranges::count(requests, synthesis::automatic) > 0;
  }
  bool isUsable(const Job &job) const;
  /// Stops fuzzing the snapshot. A reason, if there is one, becomes a note.
  void setAside(Job &job, const std::string &reason);
  /// Tells the user, unless the same text has been said before.
  void note(const std::string &text);
  void noteSkipped(const Plan &plan, const std::string &reason);
  tl::unexpected<Error> nothingExecuted() const;
};

struct Runner {
  State &state;
  std::optional<Progress::Activity> activity;

  /// Runs workers for this target, with the progress shown and the lock let go.
  RunRequest once(const FuzzedPoint &point, const Target &target,
                  WorkerObserver observer);
  /// The same for any task but fuzzing. A worker that dies is started again,
  /// twice. Any findings that it sends are added to `findings`.
  RunRequest on(const FuzzedPoint &point, const Target &target,
                std::vector<Finding> *findings = nullptr);

  /// Does `work` unless another runner has, or waits for the one that is at it.
  Result<> doOnce(Readiness &readiness, const std::function<Result<>()> &work);
};

} // namespace invivo::campaign
