#include "tools/libinvivo/replay.h"

#include "capture/image/cpu.h"
#include "capture/image/snapshot_call.h"
#include "tools/libinvivo/output_folder.h"
#include "tools/libinvivo/synthesis/replays.h"
#include "tools/libinvivo/worker_process.h"
#include "typesys/captured_fields.h"
#include "typesys/constraints/resolution.h"
#include "typesys/support/text.h"

namespace invivo {
namespace {

using worker::Request;

/// A stored layout with the signature's formats, if its arguments still have
/// their names and places.
std::optional<Layout> adopt(Layout layout, const Signature &signature) {
  const auto refresh = [&](const std::string &name, Place &place) {
    const auto operand =
        parseArgumentName(name).and_then([&](const Constraint &parsed) {
          return resolve(parsed.left.reference, signature);
        });
    if (!operand || !place.isSameSpot(pointerOf(*operand).place))
      return false;
    place = pointerOf(*operand).place;
    return true;
  };
  for (Field &field : layout) {
    if (field.kind != Field::Kind::StandardInput &&
        !refresh(field.name, field.place))
      return std::nullopt;
    for (Tie &tie : field.ties)
      if (!tie.name.empty() && !refresh(tie.name, tie.place))
        return std::nullopt;
  }
  return layout;
}

/// Whether inputs can be carried over, to the bounds that suit this snapshot.
/// Not where the user chose, or where one fuzzes a path and the other its file.
bool carriesOver(const Layout &stored, const Layout &inferred) {
  return std::ranges::all_of(stored, [&](const Field &field) {
    const auto other = std::ranges::find(inferred, field.name, &Field::name);
    return !field.isGiven && other != inferred.end() &&
           field.elementSize == other->elementSize &&
           (field.kind == other->kind ||
            (field.isInMemory() && other->isInMemory()));
  });
}

class Replayer {
public:
  Replayer(const ReplayOptions &options, const Image &image,
           std::vector<Point> points, const Path &scratch)
      : options(options), image(image), points(std::move(points)),
        scratch(scratch) {}

  Result<ReplayResult> runCapturedCall() const {
    Request request = requestFor(points.front().targets.front(), scratch);
    // Without its files, a host would only fail.
    request.plan.until.goesOn =
        image.surroundingsOf(image.snapshots[request.plan.snapshot])
            .hostStatus >= 0;
    return runUntilFault({request}, "", true);
  }

  Result<ReplayResult> runInput(const std::string &path) const {
    const std::string input = INVIVO_TRY(readFile(path, worker::maxInputSize));
    const std::optional<Plan> plan = INVIVO_TRY(findPlanFor(path));
    ReplayResult result = INVIVO_TRY(runUntilFault(
        INVIVO_TRY(plan && plan->drivers ? requestsForCalls(path, input, *plan)
                                         : requestsForPoint(path, input, plan)),
        path, plan.has_value()));
    if (result.finding && plan && isOfFinding(path)) {
      std::error_code ignored;
      adoptStoredId(
          *result.finding,
          weakly_canonical(absolute(Path(path)), ignored).parent_path());
      addDirections(*result.finding, image.path, path);
    }
    return result;
  }

private:
  Result<std::vector<Request>> requestsForCalls(const std::string &path,
                                                const std::string &input,
                                                const Plan &plan) const {
    const auto targets =
        synthesis::targetsFor(image, plan, input, isOfFinding(path));
    if (!targets)
      return fail(
          "cannot replay '{}' from '{}': {}; synthesize its calls again", path,
          image.path.string(), targets.error().message);
    std::vector<Request> requests;
    for (const Target &target : *targets) {
      Request &request = requests.emplace_back(requestFor(target, scratch));
      request.input = input;
      request.plan.checksUndefined |= options.checksUndefined;
    }
    return requests;
  }

  Result<std::vector<Request>>
  requestsForPoint(const std::string &path, const std::string &input,
                   const std::optional<Plan> &plan) const {
    const Point &point = *INVIVO_TRY(choosePoint(path, plan));
    const std::vector<Target> &targets = point.targets;
    const auto stored =
        plan ? adopt(plan->layout, point.signature) : std::nullopt;
    // A corpus is shared by all of its point's snapshots.
    const bool isOfOneSnapshot = isOfFinding(path);
    const auto nearest = INVIVO_TRY(findNearestFor(path));
    std::vector<Request> requests;
    for (const Target &target : targets) {
      Request request = requestFor(target, scratch);
      request.input = input;
      request.nearest = plan ? nearest : std::nullopt;
      request.hasSiblings = targets.size() > 1;
      const SnapshotCall call(image, image.snapshots[target.plan.snapshot]);
      const auto captured =
          stored ? capturedBytes(*stored, call) : std::nullopt;
      const bool isOwn = plan && isOfOneSnapshot && plan->imageId == image.id;
      if (isOwn && (plan->snapshot != target.plan.snapshot || !captured))
        continue;
      if (stored && captured &&
          (isOwn || !carriesOver(*stored, target.plan.layout))) {
        request.plan.layout = *stored;
        request.captured = *captured;
      } else if (!target.obstacle.empty()) {
        continue;
      } else if (plan) {
        request.input = reencodeInput(input, plan->layout, target.plan.layout,
                                      target.captured);
        if (nearest)
          request.nearest = reencodeInput(*nearest, plan->layout,
                                          target.plan.layout, target.captured);
      }
      if (plan) {
        request.plan.limits = plan->limits;
        request.plan.until = plan->until;
        request.plan.isInner = plan->isInner;
        request.plan.checksUndefined |= plan->checksUndefined;
        request.plan.isUnoptimised = plan->isUnoptimised;
        request.plan.soughtFinding = plan->soughtFinding;
        request.plan.failingAllocation = plan->failingAllocation;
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
    return requests;
  }

  Result<const Point *> choosePoint(const std::string &path,
                                    const std::optional<Plan> &plan) const {
    std::vector<std::string> names;
    for (const Point &point : points) {
      const Plan &candidate = point.plan();
      if (plan && candidate.point == plan->point)
        return &point;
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
    const RunTask run = [&](const Request &task) {
      return runWorker(task, {onTick});
    };
    ReplayResult result{path, requests.front().plan.function};
    for (Request &request : requests) {
      Plan &plan = request.plan;
      plan.limits.timeoutSeconds =
          options.timeoutSeconds.value_or(plan.limits.timeoutSeconds);
      // Synthesized calls have no host to go on to.
      if (!plan.drivers && (options.until.kind || !knowUntil))
        plan.until = INVIVO_TRY(chooseUntil(options.until, request, run)).until;
      else if (!plan.drivers && options.until.steps != 0)
        plan.until = {true, options.until.steps};
      worker::Reply reply = INVIVO_TRY(examine(request, run));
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
      if (result.finding) {
        if (!result.finding->synthesizedCall.empty())
          result.point = result.finding->synthesizedCall;
        result.acceptance = acceptanceOf(*result.finding, options.accepted);
        result.request = request;
        break;
      }
    }
    return result;
  }

  const ReplayOptions &options;
  const Image &image;
  std::vector<Point> points;
  const Path &scratch;
};

} // namespace

Result<std::vector<ReplayResult>> replay(const ReplayOptions &options) {
  const Image image = INVIVO_TRY(Image::open(options.image));
  INVIVO_TRY(checkCpu(image));
  const TemporaryFolder scratch = INVIVO_TRY(TemporaryFolder::create());
  const Replayer replayer(
      options, image,
      INVIVO_TRY(findPoints({&image, 1},
                            {.names = options.points,
                             .config = options.config,
                             .constraints = options.constraints,
                             .checksUndefined = options.checksUndefined})),
      scratch.path());
  std::vector<ReplayResult> results;
  if (options.inputs.empty())
    results.push_back(INVIVO_TRY(replayer.runCapturedCall()));
  for (const std::string &input : options.inputs)
    results.push_back(INVIVO_TRY(replayer.runInput(input)));
  return results;
}

} // namespace invivo
