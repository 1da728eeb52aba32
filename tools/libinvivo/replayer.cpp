#include "tools/libinvivo/replayer.h"

#include "tools/libinvivo/output_folder.h"
#include "tools/libinvivo/refusals.h"
#include "tools/libinvivo/report_text.h"
#include "typesys/synthesis/sequence.h"

#include <future>

namespace invivo {

using worker::Reply;
using worker::Request;

Result<Replayer> Replayer::open(const ReplayOptions &options,
                                const Image &image) {
  TemporaryFolder scratch = INVIVO_TRY(TemporaryFolder::create());
  std::vector<Point> points = INVIVO_TRY(
      findPoints({&image, 1}, {.names = options.points,
                               .config = options.config,
                               .constraints = options.constraints,
                               .checksUndefined = options.checksUndefined}));
  return Replayer(options, image, std::move(scratch), std::move(points));
}

bool Replayer::holds(const Plan &plan) const {
  const PointId &id = plan.drivers ? plan.drivers->captured : plan.point;
  return std::ranges::any_of(
      points, [&](const Point &point) { return point.plan().point == id; });
}

void Replayer::applyOptions(Request &request) const {
  Limits &limits = request.plan.limits;
  limits.timeoutSeconds =
      options.timeoutSeconds.value_or(limits.timeoutSeconds);
  request.plan.checksUndefined |= options.checksUndefined;
  request.findsLeaks = options.findsLeaks;
}

Result<std::vector<Route>>
Replayer::routesFor(const InputOrigin &origin) const {
  std::vector<Route> routes =
      INVIVO_TRY(findRoutes(image, points, origin, scratch.path()));
  for (Route &route : routes)
    applyOptions(route.request);
  return routes;
}

Result<ReplayResult> Replayer::runCapturedCall() const {
  Request request = requestFor(points.front().targets.front(), scratch.path());
  applyOptions(request);
  // Without its files, a host would only fail.
  request.plan.until.goesOn =
      image.surroundingsOf(image.snapshots[request.plan.snapshot]).hostStatus >=
      0;
  return runEach({request}, "", true);
}

Result<ReplayResult> Replayer::runInput(const std::string &path) const {
  const std::string input = INVIVO_TRY(readFile(path, worker::maxInputSize));
  InputOrigin origin{path, INVIVO_TRY(findPlanFor(path)), isOfFinding(path),
                     !options.points.empty()};
  std::optional<Plan> &plan = origin.plan;
  std::optional<std::string> nearest;
  if (plan && plan->drivers)
    plan->drivers = std::make_shared<synthesis::Drivers>(
        synthesis::narrowedTo(*plan->drivers, input));
  else if (plan)
    nearest = INVIVO_TRY(findNearestFor(path));
  std::vector<Request> requests;
  for (const Route &route : INVIVO_TRY(routesFor(origin))) {
    Request &request = requests.emplace_back(route.request);
    request.input = route.encode(input);
    if (nearest)
      request.nearest = route.encode(*nearest);
  }
  ReplayResult result =
      INVIVO_TRY(runEach(std::move(requests), path, plan.has_value()));
  if (result.finding && plan && isOfFinding(path)) {
    std::error_code ignored;
    const Path folder =
        weakly_canonical(absolute(Path(path)), ignored).parent_path();
    adoptStoredId(*result.finding, folder);
    adoptSharedId(*result.finding, folder.filename());
    result.acceptance = acceptanceOf(*result.finding, options.accepted);
    addDirections(*result.finding, image, path);
  }
  return result;
}

Result<Reply> Replayer::run(const Request &request) const {
  const auto onTick = [&](worker::Status &, std::uint64_t) -> Result<> {
    if (options.isCancelled && options.isCancelled())
      return fail("interrupted");
    return {};
  };
  return runWorker(request, {onTick});
}

/// Optimising an edited file takes five times as long as all else. So a stored
/// finding is tried on quick code, and counts as gone from there if the
/// captured code shows it on that tier.
Result<Reply> Replayer::examineSoon(const Request &request,
                                    const Path &input) const {
  const RunTask runTask = [&](const Request &task) { return run(task); };
  if (!request.patch || request.plan.isUnoptimised || !isOfFinding(input))
    return examine(request, runTask);
  const worker::Finding stored = readStoredFinding(input.parent_path());
  Request quick = request;
  quick.plan.isUnoptimised = true;
  quick.mayLeaveOutCode = !request.plan.drivers;
  if (stored.dependsOnTier())
    return examine(quick, runTask);
  Request captured = quick;
  captured.patch = nullptr;
  captured.mayLeaveOutCode = false;
  // It need only tell the kind.
  captured.nearest.reset();
  auto before = std::async(std::launch::async, runTask, std::cref(captured));
  Reply reply = INVIVO_TRY(examine(quick, runTask));
  const auto shown = before.get().value_or(Reply()).finding;
  return reply.finding || (shown && shown->kind == stored.kind)
             ? reply
             : examine(request, runTask);
}

Result<ReplayResult> Replayer::runEach(std::vector<Request> requests,
                                       const std::string &path,
                                       bool knowUntil) const {
  const RunTask runTask = [&](const Request &task) { return run(task); };
  ReplayResult result{path, requests.front().plan.function};
  std::optional<ReplayResult> doubted;
  for (Request &request : requests) {
    Plan &plan = request.plan;
    // Synthesized calls have no host to go on to.
    if (!plan.drivers && (options.until.kind || !knowUntil))
      plan.until =
          INVIVO_TRY(chooseUntil(options.until, request, runTask)).until;
    else if (!plan.drivers && options.until.steps != 0)
      plan.until = {true, options.until.steps};
    Reply reply = INVIVO_TRY(examineSoon(request, path));
    if (reply.kind == Reply::Kind::Unsuitable && doubted)
      continue;
    if (reply.kind == Reply::Kind::Unsuitable)
      return fail("cannot replay '{}' from '{}': {}", result.point,
                  image.path.string(), reply.message);
    result = {path,
              plan.function,
              std::move(reply.message),
              reply.unfinished > 0,
              std::move(reply.finding),
              reply.hostStatus,
              !request.input && plan.until.goesOn,
              std::move(reply.output),
              std::move(reply.errors),
              std::move(reply.files)};
    result.refusedCalls = withoutTrueAnswers(std::move(reply.refusedCalls),
                                             image.snapshots[plan.snapshot]);
    result.request = request;
    if (!result.finding)
      continue;
    if (!result.finding->synthesizedCall.empty())
      result.point = result.finding->synthesizedCall;
    result.acceptance = acceptanceOf(*result.finding, options.accepted);
    if (result.finding->doubt.empty())
      return result;
    if (!doubted)
      doubted = result;
  }
  return doubted.value_or(result);
}

} // namespace invivo
