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

/// Whether the plan's arguments still have their names and places.
bool hasSameArguments(const Plan &plan, const Target &target) {
  return std::ranges::all_of(plan.layout, [&](const Field &field) {
    return field.kind == Field::Kind::StandardInput ||
           std::ranges::any_of(target.signature.parameters,
                               [&](const Parameter &parameter) {
                                 return parameter.name == field.name &&
                                        parameter.location == field.pointer;
                               });
  });
}

/// As where one fuzzes a path and the other its file, or a constraint chose
/// another argument. An input cannot be carried from the one to the other.
bool differInKind(const Layout &stored, const Layout &inferred) {
  return !std::ranges::all_of(stored, &Field::isInMemory) ||
         !std::ranges::all_of(inferred, &Field::isInMemory) ||
         std::ranges::any_of(stored, [](const Field &field) {
           return field.kind == Field::Kind::String && !field.isGuess;
         });
}

class Replayer {
public:
  Replayer(const ReplayOptions &options, const Image &image,
           std::vector<PointTargets> points, const Path &scratch)
      : options(options), image(image), points(std::move(points)),
        scratch(scratch) {}

  Result<ReplayResult> runCapturedCall() const {
    Request request = requestFor(image, points.front().front(), scratch);
    // Without its files, a host would only fail.
    request.plan.until.goesOn =
        image.surroundingsOf(image.snapshots[request.plan.snapshot])
            .hostStatus >= 0;
    return runUntilFault({request}, "", true);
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
      const SnapshotCall call(image, image.snapshots[target.plan.snapshot]);
      const auto fitted =
          plan ? fitLayout(plan->layout, target.signature, call) : std::nullopt;
      if (plan && isOfOneSnapshot && plan->imageId == image.id) {
        if (plan->snapshot != target.plan.snapshot || !fitted)
          continue;
        request.plan = *plan;
        request.captured = fitted->captured;
      } else if (plan && fitted && hasSameArguments(*plan, target) &&
                 differInKind(plan->layout, target.plan.layout)) {
        request.plan.layout = fitted->layout;
        request.captured = fitted->captured;
      } else if (!target.obstacle.empty()) {
        continue;
      } else if (plan) {
        request.input = reencodeInput(input, plan->layout, target.plan.layout,
                                      target.captured);
      }
      if (plan) {
        request.plan.limits = plan->limits;
        request.plan.until = plan->until;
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
    return runUntilFault(requests, path, plan.has_value());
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

  Result<ReplayResult> runUntilFault(std::vector<Request> requests,
                                     const std::string &path,
                                     bool knowUntil) const {
    const auto onTick = [&](worker::Status &, std::uint64_t) -> Result<> {
      if (options.isCancelled && options.isCancelled())
        return fail("interrupted");
      return {};
    };
    ReplayResult result{path, requests.front().plan.function};
    for (Request &request : requests) {
      Plan &plan = request.plan;
      plan.limits.timeoutSeconds =
          options.timeoutSeconds.value_or(plan.limits.timeoutSeconds);
      if (options.until.kind || !knowUntil)
        plan.until =
            INVIVO_TRY(chooseUntil(options.until, request, {onTick})).until;
      else if (options.until.steps != 0)
        plan.until = {true, options.until.steps};
      worker::Reply reply = INVIVO_TRY(runWorker(request, {onTick}));
      if (reply.kind == worker::Reply::Kind::Unsuitable)
        return fail("cannot replay '{}' from '{}': {}", result.point,
                    image.path.string(), reply.message);
      result = {path,
                plan.function,
                std::move(reply.message),
                std::move(reply.finding),
                reply.hostStatus,
                !request.input && plan.until.goesOn,
                std::move(reply.output),
                std::move(reply.errors),
                std::move(reply.files)};
      for (const auto &[name, count] : reply.refusedCalls)
        result.refusedCalls.push_back(name);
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
  const Replayer replayer(
      options, image,
      INVIVO_TRY(findTargets(image, options.points, {}, options.constraints)),
      scratch.path());
  std::vector<ReplayResult> results;
  if (options.inputs.empty())
    results.push_back(INVIVO_TRY(replayer.runCapturedCall()));
  for (const std::string &input : options.inputs)
    results.push_back(INVIVO_TRY(replayer.runInput(input)));
  return results;
}

} // namespace invivo
