// Runs inputs on one opened image.
#pragma once

#include "tools/libinvivo/replay.h"
#include "tools/libinvivo/routes.h"

namespace invivo {

class Replayer {
public:
  /// Both outlive the result.
  static Result<Replayer> open(const ReplayOptions &options,
                               const Image &image);

  Result<ReplayResult> runCapturedCall() const;
  Result<ReplayResult> runInput(const std::string &path) const;

  /// With the options applied, but for where executions end.
  Result<std::vector<Route>> routesFor(const InputOrigin &origin) const;
  /// Until one has a finding. `path` is the input's.
  Result<ReplayResult> runEach(std::vector<worker::Request> requests,
                               const std::string &path, bool knowUntil) const;
  Result<worker::Reply> run(const worker::Request &request) const;

  bool holds(const Plan &plan) const;

  const ReplayOptions &options;
  const Image &image;

private:
  Replayer(const ReplayOptions &options, const Image &image,
           TemporaryFolder scratch, std::vector<Point> points)
      : options(options), image(image), scratch(std::move(scratch)),
        points(std::move(points)) {}

  void applyOptions(worker::Request &request) const;
  Result<worker::Reply> examineSoon(const worker::Request &request,
                                    const Path &input) const;

  TemporaryFolder scratch;
  std::vector<Point> points;
};

} // namespace invivo
