#include "tools/libinvivo/replay.h"

#include "capture/image/cpu.h"
#include "capture/image/snapshot_call.h"
#include "tools/libinvivo/output_folder.h"
#include "tools/libinvivo/worker_process.h"
#include "typesys/inference.h"
#include "typesys/support/text.h"

namespace invivo {
namespace {

using worker::Request;

class Replayer {
public:
  Replayer(const ReplayOptions &options, const Image &image,
           std::vector<PointTargets> points, const Path &scratch)
      : options(options), image(image), points(std::move(points)),
        scratch(scratch) {}

  Result<ReplayResult> runCapturedCall() const {
    return runUntilFault({requestFor(image, points.front().front(), scratch)},
                         "");
  }

  Result<ReplayResult> runInput(const std::string &path) const {
    const std::string input = INVIVO_TRY(readFile(path, worker::maxInputSize));
    const std::optional<Plan> plan = INVIVO_TRY(findPlanFor(path));
    const PointTargets &targets = *INVIVO_TRY(choosePoint(path, plan));
    // A corpus is shared by all of its point's snapshots.
    const bool isOfOneSnapshot = Path(path).filename() == "input";
    std::vector<Request> requests;
    for (const Target &target : targets) {
      Request request = requestFor(image, target, scratch);
      request.input = input;
      if (plan && isOfOneSnapshot && plan->imageId == image.id) {
        const SnapshotCall call(image, image.snapshots[target.plan.snapshot]);
        const auto fitted = fitLayout(plan->layout, target.signature, call);
        if (plan->snapshot != target.plan.snapshot || !fitted)
          continue;
        request.plan = *plan;
        request.captured = fitted->captured;
      } else if (!target.obstacle.empty()) {
        continue;
      } else if (plan) {
        request.plan.limits = plan->limits;
        request.input = reencodeInput(input, plan->layout, target.plan.layout,
                                      target.captured);
      }
      requests.push_back(std::move(request));
    }
    if (requests.empty())
      return fail("cannot replay '{}' on '{}': {}", path,
                  targets.front().plan.function,
                  targets.front().obstacle.empty()
                      ? "its plan does not fit the image; copy the input "
                        "elsewhere to run it without one"
                      : targets.front().obstacle);
    return runUntilFault(requests, path);
  }

private:
  Result<const PointTargets *>
  choosePoint(const std::string &path, const std::optional<Plan> &plan) const {
    std::vector<std::string> names;
    for (const PointTargets &targets : points) {
      const Plan &candidate = targets.front().plan;
      if (plan && candidate.point == plan->point)
        return &targets;
      names.push_back(candidate.point.linkageName);
    }
    if (points.size() == 1 && (!plan || !options.points.empty()))
      return &points.front();
    return fail(
        "{}; choose one of {} with --point",
        plan ? fmt::format("'{}' is an input of '{}', which '{}' does not "
                           "hold",
                           path, plan->function, image.path.string())
             : fmt::format("'{}' has no plan beside it to say which "
                           "point it is for",
                           path),
        joined(names));
  }

  Result<ReplayResult> runUntilFault(const std::vector<Request> &requests,
                                     const std::string &path) const {
    const auto onTick = [&](worker::Status &, std::uint64_t) -> Result<> {
      if (options.isCancelled && options.isCancelled())
        return fail("interrupted");
      return {};
    };
    ReplayResult result{path, requests.front().plan.function};
    for (const Request &request : requests) {
      const worker::Reply reply = INVIVO_TRY(runWorker(request, {onTick}));
      if (reply.kind == worker::Reply::Kind::Unsuitable)
        return fail("cannot replay '{}' from '{}': {}", result.point,
                    image.path.string(), reply.message);
      result.ending = reply.message;
      result.finding = reply.finding;
      if (result.finding)
        break;
    }
    return result;
  }

  const ReplayOptions &options;
  const Image &image;
  std::vector<PointTargets> points;
  const Path &scratch;
};

} // namespace

Result<std::vector<ReplayResult>> replay(const ReplayOptions &options) {
  const Image image = INVIVO_TRY(Image::open(options.image));
  INVIVO_TRY(checkCpu(image));
  const TemporaryFolder scratch = INVIVO_TRY(TemporaryFolder::create());
  const Replayer replayer(options, image,
                          INVIVO_TRY(findTargets(image, options.points, {})),
                          scratch.path());
  std::vector<ReplayResult> results;
  if (options.inputs.empty())
    results.push_back(INVIVO_TRY(replayer.runCapturedCall()));
  for (const std::string &input : options.inputs)
    results.push_back(INVIVO_TRY(replayer.runInput(input)));
  return results;
}

} // namespace invivo
