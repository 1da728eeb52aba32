// Answers the runtime in each of the host's processes, and gathers an image.
#pragma once

#include "capture/collector/calls/point_set.h"
#include "capture/collector/collector.h"
#include "capture/collector/snapshot_reader.h"

namespace invivo {

struct KnownProgram {
  /// Its first processes, and those with a start.
  std::set<int> earlyRuns;
  int latestRun = 0;
  /// Those of them that have a start.
  std::set<int> startedRuns;
  /// What those were given.
  std::set<std::string> options;
  /// The keys of the files that they have loaded.
  std::set<std::uint64_t> files;
};

struct KnownProcess {
  /// The numbers of its snapshots.
  std::vector<std::size_t> starts;
  std::vector<std::size_t> calls;
  /// The one of its starts that is at main, and what it was then.
  std::optional<std::size_t> atMain;
  ProcessState state;
  /// It has loaded more code since its last start.
  bool hasNewFiles = false;
  /// What it was at its last call's snapshot, and the keys of the source files
  /// that it has loaded since.
  std::string program;
  std::set<std::uint64_t> lateFiles;
  /// With theirs.
  unsigned tracedChildren = 0;
};

class Collector {
public:
  explicit Collector(const CaptureOptions &options);

  void serve(const Result<std::optional<Connection>> &accepted);
  Result<CaptureResult> finish(int hostId, int hostStatus) &&;

  ActivityRecorder activity;
  HostEndings endings;

private:
  using Point = PointSet::Point;

  bool isDiscovering() const { return set.requests.empty(); }
  std::uint64_t imageLimit() const { return options.imageMegabytes * megabyte; }
  Result<> registerFile(const Connection &connection,
                        const protocol::Greeting &greeting);
  void followFork(int parent, int child);
  Result<WaitingProcess> accept(const Connection &connection,
                                bool wantsSnapshot);
  bool wantsCallers();
  bool wantsCalls(Point &point, const std::string &program);
  Result<std::vector<ResolvedConstraint>> conditionsOf(const Point &point);
  PlannedCall planAlone(const Point &point, const LiveCall &call);
  void setQuota(Point &point);
  Result<> takeCall(const Connection &connection,
                    const protocol::Greeting &greeting);
  void takeSeed(const Connection &connection, CallSample &sample,
                const CallSample::Offer &offer);
  Result<> look(Point &point, const CallSample::Offer &offer,
                WaitingProcess &process, bool wantsSnapshot);
  void takeStart(const Connection &connection, bool isMain);
  /// Whether it may be fuzzed from main, once its files have been saved.
  bool mayHaveInputs(const KnownProcess &process) const;
  /// By its inputs, or by synthesized calls.
  bool isUsefulAtMain(const KnownProcess &process);
  Result<> writeImage(CaptureResult &result);
  std::vector<ImageWriter::Choice> chooseSnapshots();
  std::vector<Entrance> findEntrances();

  void addWarnings(std::vector<std::string> &warnings);

  const CaptureOptions &options;
  PointSet set;
  FileRecorder recorder;
  /// As in Project.
  std::set<std::string> environment;
  FileWatcher watcher{recorder, activity, endings};
  ImageWriter writer;
  SnapshotReader reader{writer, recorder, activity, watcher};
  KnownCode code;
  Discovery discovery{code, recorder, activity};
  /// By the manifest's hash: a test suite loads one file many times.
  std::map<std::uint64_t, std::vector<protocol::Arming>> armings;
  /// Likewise.
  std::map<std::uint64_t, std::string> sourcePaths;
  /// By path.
  std::map<std::string, KnownProgram> programs;
  /// By ID.
  std::map<int, KnownProcess> processes;
  /// For each traced child, the ancestor whose start was saved.
  std::map<int, int> startsOfChildren;
  std::uint64_t seedBytes = 0;
  unsigned callerSnapshots = 0;
  std::set<std::string> problems;
};

} // namespace invivo
