#include "tools/engine/workers/replayer.h"

#include "tools/engine/store/output_folder.h"
#include "tools/engine/workers/experiments.h"
#include "tools/model/formats/finding_files.h"
#include "typesys/synthesis/sequence.h"

#include <future>

namespace invivo {

Result<Replayer> Replayer::open(const JobOptions &options, const Image &image) {
  TemporaryFolder scratch = INVIVO_TRY(TemporaryFolder::create());
  std::vector<Point> points = INVIVO_TRY(
      findPoints({&image, 1}, {.names = options.points,
                               .config = options.pointConfigs,
                               .constraints = options.constraints,
                               .checksUndefined = options.checksUndefined}));
  return Replayer(options, image, std::move(scratch), std::move(points));
}

bool Replayer::holds(const Plan &plan) const {
  const PointId &id = plan.drivers ? plan.drivers->captured : plan.point;
  return std::ranges::any_of(
      points, [&](const Point &point) { return point.plan().point == id; });
}

void Replayer::applyOptions(Plan &plan) const {
  plan.limits.timeoutSeconds =
      options.timeoutSeconds.value_or(plan.limits.timeoutSeconds);
  plan.checksUndefined |= options.checksUndefined;
}

Result<std::vector<Route>>
Replayer::routesFor(const InputOrigin &origin) const {
  std::vector<Route> routes =
      INVIVO_TRY(findRoutes(image, points, origin, options, scratch.path()));
  for (Route &route : routes)
    applyOptions(route.setup.plan);
  return routes;
}

Result<Replay> Replayer::runCapturedCall() const {
  const Target &target = points.front().targets.front();
  Route route{setupFor(target, options, scratch.path())};
  applyOptions(route.setup.plan);
  // An image with no exit status has no files either, so its host would only
  // fail.
  route.setup.plan.until.goesOn =
      image.surroundingsOf(target.snapshot()).hostStatus >= 0;
  return runEach({route}, {}, "", true);
}

Result<Replay> Replayer::runInput(const std::string &path) const {
  worker::ReplayTask task{INVIVO_TRY(readFile(path, maxInputSize))};
  InputOrigin origin{path, INVIVO_TRY(findPlanFor(path)), isOfFinding(path),
                     !options.points.empty()};
  std::optional<Plan> &plan = origin.plan;
  if (plan && plan->drivers)
    plan->drivers = std::make_shared<synthesis::Drivers>(
        synthesis::narrowedTo(*plan->drivers, task.input.value_or("")));
  else if (plan)
    task.nearest = INVIVO_TRY(findNearestFor(path));
  Replay replay = INVIVO_TRY(
      runEach(INVIVO_TRY(routesFor(origin)), task, path, plan.has_value()));
  if (auto &finding = replay.finding; finding && plan && isOfFinding(path)) {
    std::error_code ignored;
    const SavedFinding stored = readStoredFinding(
        weakly_canonical(absolute(Path(path)), ignored).parent_path());
    if (finding->id == stored.id || finding->adoptId(stored.id)) {
      finding->isShownByInput = stored.isShownByInput;
      finding->reproduction = stored.reproduction;
    }
    finding->acceptance = finding->acceptanceIn(options.accepted);
    setReplayCommand(*finding, image, path);
  }
  return replay;
}

RunRequest Replayer::runner() const {
  return [this](const worker::Request &request) {
    return runWorker(request, {[&](worker::Status &, std::uint64_t) {
                       return options.isCancelled() ? fail("interrupted")
                                                    : Result<>();
                     }});
  };
}

/// Optimising an edited file takes five times as long as the rest of a replay,
/// so a stored finding is first tried on unoptimised new code. A clean run
/// there only proves a fix if the old code, unoptimised, shows the fault.
Result<ReplayReply> Replayer::examineSoon(const worker::Setup &setup,
                                          const worker::ReplayTask &task,
                                          const Path &input) const {
  const RunRequest run = runner();
  if (!setup.patch || setup.plan.isUnoptimised || !isOfFinding(input))
    return examine(run, setup, task);
  const Finding stored = readStoredFinding(input.parent_path());
  worker::Setup quick = setup;
  quick.plan.isUnoptimised = true;
  worker::Setup captured = quick;
  captured.patch = nullptr;
  quick.mayLeaveOutCode = !setup.plan.drivers;
  if (stored.dependsOnTier())
    return examine(run, quick, task);
  auto before = std::async(std::launch::async, [&] {
    return ask(run, captured, worker::ReplayTask{task.input});
  });
  ReplayReply reply = INVIVO_TRY(examine(run, quick, task));
  const auto shown = before.get().value_or(ReplayReply()).finding;
  return reply.finding || (shown && shown->kind == stored.kind)
             ? reply
             : examine(run, setup, task);
}

Result<Replay> Replayer::runEach(const std::vector<Route> &routes,
                                 const worker::ReplayTask &given,
                                 const std::string &path,
                                 bool knowUntil) const {
  Replay replay;
  std::optional<Replay> doubted;
  for (const Route &route : routes) {
    worker::Setup setup = route.setup;
    Plan &plan = setup.plan;
    // Synthesized calls have no host to go on to.
    if (!plan.drivers && (options.until || !(knowUntil || plan.isOfInputs())))
      plan.until = INVIVO_TRY(chooseUntil(runner(), setup, options.until,
                                          {.hasSiblings = route.hasSiblings}))
                       .until;
    else if (!plan.drivers && options.maxSteps)
      plan.until = {true, *options.maxSteps};
    worker::ReplayTask task = given;
    for (auto *input : {&task.input, &task.nearest})
      if (*input)
        *input = route.encode(**input);
    ReplayReply reply = INVIVO_TRY(examineSoon(setup, task, path));
    // A finding's plan already says which code shows it.
    if (task.input && !reply.finding && reply.obstacle.empty() &&
        !plan.isUnoptimised && !isOfFinding(path)) {
      plan.isUnoptimised = true;
      if (ReplayReply closer = INVIVO_TRY(ask(runner(), setup, task));
          closer.finding && !closer.finding->dependsOnTier())
        reply = std::move(closer);
    }
    if (!reply.obstacle.empty() && doubted)
      continue;
    if (!reply.obstacle.empty())
      return fail("cannot replay '{}' from '{}': {}", plan.function,
                  image.path.string(), reply.obstacle);
    replay = {{path, plan.function, std::nullopt, reply.ending,
               reply.isUnfinished, reply.hostStatus,
               !task.input && plan.until.goesOn ? std::optional(reply.output)
                                                : std::nullopt,
               reply.errors, reply.files,
               refusalsToShow(reply.refusedCalls, image,
                              image.snapshots[plan.snapshot])},
              setup,
              task};
    if (!reply.finding)
      continue;
    if (!reply.finding->synthesizedCall.empty())
      replay.point = reply.finding->synthesizedCall;
    replay.finding = {*reply.finding,
                      replay.point,
                      image.path,
                      path,
                      true,
                      std::nullopt,
                      reply.finding->acceptanceIn(options.accepted)};
    if (!reply.finding->isDoubtful())
      return replay;
    doubted = doubted.value_or(replay);
  }
  return doubted.value_or(replay);
}

} // namespace invivo
