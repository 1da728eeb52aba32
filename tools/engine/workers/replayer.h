// Runs single inputs on one opened image, each in a fresh process.
#pragma once

#include "tools/engine/planning/job_options.h"
#include "tools/engine/planning/routes.h"
#include "tools/engine/workers/experiments.h"
#include "tools/model/results.h"

namespace invivo {

/// With what was run, so that it can be run again.
struct Replay : ReplayResult {
  worker::Setup setup;
  worker::ReplayTask task;
};

class Replayer {
public:
  /// Both outlive the result.
  static Result<Replayer> open(const JobOptions &options, const Image &image);

  Result<Replay> runCapturedCall() const;
  /// An input runs under the plan stored with it, on that plan's snapshot. With
  /// no plan, or one from another image, each of the point's snapshots is tried
  /// until one has a fault that is not doubtful.
  Result<Replay> runInput(const std::string &path) const;
  /// The routes for an input, with the user's options applied, except for
  /// --until.
  Result<std::vector<Route>> routesFor(const InputOrigin &origin) const;
  /// Tries the routes until one has a finding. `task` holds the input at
  /// `path`, as it is stored.
  Result<Replay> runEach(const std::vector<Route> &routes,
                         const worker::ReplayTask &task,
                         const std::string &path, bool knowUntil) const;
  /// Runs workers until the job is cancelled.
  RunRequest runner() const;
  bool holds(const Plan &plan) const;

  const JobOptions &options;
  const Image &image;

private:
  Replayer(const JobOptions &options, const Image &image,
           TemporaryFolder scratch, std::vector<Point> points)
      : options(options), image(image), scratch(std::move(scratch)),
        points(std::move(points)) {}
  void applyOptions(Plan &plan) const;
  Result<ReplayReply> examineSoon(const worker::Setup &setup,
                                  const worker::ReplayTask &task,
                                  const Path &input) const;

  TemporaryFolder scratch;
  std::vector<Point> points;
};

/// Checks that gdb is there. Call it first, to fail before a long replay.
Result<> checkGdb();
/// Runs a replay's finding again under gdb, and returns once the user has left
/// it. `streams` are as in Subprocess::Options::descriptors.
Result<> debugInGdb(const Replay &replay, std::map<int, int> streams);

} // namespace invivo
