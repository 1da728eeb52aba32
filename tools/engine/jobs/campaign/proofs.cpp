// Tries a crash by a stronger way in than the one that found it.
#include "tools/engine/jobs/campaign/stages.h"
#include "tools/engine/reproducers/reproducers.h"
#include "typesys/inputs/command_line.h"
#include "typesys/inputs/minimiser.h"
#include "typesys/synthesis/sequence.h"

namespace invivo::campaign {
namespace {

class Prover {
public:
  Prover(Runner &runner, const FuzzedPoint &point, const Target &target,
         SavedFinding &finding, std::size_t start)
      : runner(runner), point(point), target(target), finding(finding),
        start(start) {}

  Result<FolderFiles> run() && {
    for (std::size_t i = 0; i < fields.size(); ++i)
      if (target.plan.layout[i].kind == Field::Kind::Schedule &&
          fields[i] != target.captured[i])
        return fail("it needs an order of the threads that a real run takes "
                    "only by chance");
    if (target.plan.isOfInputs())
      return withProgramsInputs();
    const auto file = INVIVO_TRY(findInput());
    finding.isShownByInput = file.has_value();
    INVIVO_TRY(checkObjects());
    // A sanitizer would report the host's own leaks too.
    auto files = file && finding.kind != "leak"
                     ? reproduce::withHost(subject, {{*file}}, false)
                     : std::nullopt;
    if (!files)
      files = INVIVO_TRY(findAnyProgram());
    if (!files && file)
      files = reproduce::withHost(subject, {{*file}}, true);
    if (!files)
      return fail("{}", obstacle);
    finding.reproduction = fmt::format(
        "{} in its folder shows it without invivo, by {}.", reproducerScript,
        files->contains(reproduce::changedFile) ? "the host on a changed file"
                                                : "public calls");
    return *files;
  }

private:
  /// The captured call itself, where that has the fault.
  std::string chooseInput() const {
    return finding.nearest && !target.plan.isOfInputs() &&
                   fieldsOf(target.plan.layout, *finding.nearest,
                            target.captured) == target.captured
               ? *finding.nearest
               : finding.input;
  }

  Result<> checkObjects() const {
    if (!subject.knowsOptions())
      return fail(
          "its objects are from an earlier invivo-cc; build and capture again");
    return {};
  }

  Result<FolderFiles> withProgramsInputs() {
    INVIVO_TRY(checkObjects());
    const auto reply =
        INVIVO_TRY(ask(runner.on(point, target), runner.state.setupFor(target),
                       worker::ProveTask{finding}));
    if (reply.reachesOut)
      return fail("its input may make the program start another, use the "
                  "network or write outside its folder, which is not safe to "
                  "do for real");
    auto run = reproduce::describeRun(subject, target.plan.layout,
                                      target.captured, fields);
    const bool hasPeers =
        target.plan.layout.front().kind == Field::Kind::Dialogue;
    if (!reply.conversation.empty() && finding.kind == "deadlock")
      return fail(
          "a script cannot tell a server that is stuck from one that is idle");
    run.player = INVIVO_TRY(reproduce::writePlayer(
        subject, reply.conversation,
        hasPeers && fields.front() != target.captured.front()));
    auto files = reproduce::withHost(subject, run, true);
    if (!files)
      return fail("its command cannot be run on copies of its files, or holds "
                  "a secret");
    finding.reproduction = fmt::format(
        "{} in its folder shows it without invivo, by the host {}.",
        reproducerScript,
        !run.player.empty()   ? "with its peers played on this machine"
        : run.command.empty() ? "on a changed file"
        : run.files.empty()   ? "with other options"
                              : "on a changed file, with other options");
    return std::move(*files);
  }

  /// For synthesized calls: each piece of their data.
  Texts dataOfCalls() const {
    Texts data;
    const synthesis::Drivers &drivers = *target.plan.drivers;
    for (const synthesis::Call &call :
         synthesis::SequenceCodec(drivers).decode(finding.input).calls)
      for (std::size_t i = 0; i < call.values.size(); ++i)
        if (drivers.all[call.driver].arguments[i].hasContent() &&
            !call.values[i].bytes.empty())
          data.push_back(call.values[i].bytes);
    return data;
  }

  worker::Setup atStart() const {
    const PointId id = identify(image.pointOf(subject.start));
    return runner.state.setupFor({&image,
                                  {.function = id.linkageName,
                                   .point = id,
                                   .imageId = image.id,
                                   .snapshot = start,
                                   .limits = target.plan.limits,
                                   .until = {true},
                                   .checksUndefined = finding.isUndefined(),
                                   .isUnoptimised = true}});
  }

  Result<std::optional<reproduce::ChangedInput>> findInput() {
    for (auto &file :
         target.plan.drivers
             ? reproduce::asWholeInputs(subject, dataOfCalls())
             : reproduce::findChangedInputs(subject, target.plan.layout,
                                            target.captured, fields)) {
      worker::Setup setup = atStart();
      setup.replacedFile = {file.node, file.content};
      if (INVIVO_TRY(
              ask(runner.on(point, target), setup, worker::ProveTask{finding}))
              .isShown)
        return std::move(file);
    }
    return std::nullopt;
  }

  Result<std::optional<FolderFiles>> findAnyProgram() {
    for (synthesis::Drivers &drivers : reproduce::offerDrivers(
             subject, target.snapshot(), target.plan.drivers.get()))
      if (auto files = INVIVO_TRY(findProgram(std::move(drivers))))
        return files;
    return std::nullopt;
  }

  Result<std::optional<FolderFiles>> findProgram(synthesis::Drivers offered) {
    const auto drivers =
        std::make_shared<synthesis::Drivers>(std::move(offered));
    const std::string &last =
        target.plan.drivers ? finding.synthesizedCall : target.plan.function;
    if (std::ranges::count(drivers->all, last, &synthesis::Driver::function) ==
        0) {
      obstacle = fmt::format("no header offers '{}' with arguments that a "
                             "program can be written for",
                             last);
      return std::nullopt;
    }
    worker::Setup setup = atStart();
    setup.plan.drivers = drivers;
    setup.plan.until = {};
    worker::ProveTask task{finding};
    for (std::size_t i = 0; i < fields.size(); ++i)
      task.arguments[target.plan.layout[i].name] = {target.captured[i],
                                                    fields[i]};
    std::vector<FieldValue> values;
    decodeInput(target.plan.layout, input, target.captured, values);
    if (task.pieces = piecesOf(target.plan.layout, values);
        !task.pieces.empty()) {
      task.fedArgument = target.plan.layout.front().name;
      task.lastMark = target.plan.layout.back().place.root;
    }
    const auto reply = INVIVO_TRY(ask(runner.on(point, target), setup, task));
    if (!reply.isShown)
      return std::nullopt;
    std::vector<const synthesis::Driver *> called;
    called.reserve(reply.drivers.size());
    for (const std::uint32_t index : reply.drivers)
      called.push_back(&drivers->all[index]);
    auto files = reproduce::withProgram(
        subject, {reply.statements, called, reply.isCxx});
    if (files)
      return std::move(*files);
    obstacle = files.error().message;
    return std::nullopt;
  }

  Runner &runner;
  const FuzzedPoint &point;
  const Target &target;
  SavedFinding &finding;
  const std::size_t start;
  const Image &image = *target.image;
  const reproduce::Subject subject{runner.state.catalogOf(image),
                                   image.snapshots[start],
                                   image.surroundingsOf(image.snapshots[start]),
                                   finding, runner.state.sourceRoot};
  const std::string input = chooseInput();
  const Texts fields = fieldsOf(target.plan.layout, input, target.captured);
  std::string obstacle =
      "its state cannot be rebuilt from public calls or from a changed file";
};

} // namespace

Result<bool> promote(Runner &runner, const Target &inner,
                     const Finding &finding) {
  constexpr std::size_t mostTried = 4;
  if (!inner.plan.layout.front().hasContent())
    return false;
  // Once the campaign is stopping, the crash is recorded as it is.
  for (Job &job : runner.state.jobs)
    if (job.target.plan.isOfInputs() &&
        job.target.snapshot().process.processId ==
            inner.snapshot().process.processId)
      if (const Result<> prepared = prepareJob(runner, job);
          !prepared && !runner.state.isStopping())
        return tl::unexpected(prepared.error());
  const worker::PromoteTask task{
      finding, inner.captured.front(),
      fieldsOf(inner.plan.layout, finding.input, inner.captured).front(),
      inner.plan.isInner};
  // First the calls that really led to it, then one of each other point.
  std::vector<std::pair<FuzzedPoint *, Target>> outer;
  for (const bool hasLedToIt : {true, false})
    for (FuzzedPoint &point : runner.state.points)
      if (const auto target = std::ranges::find_if(
              point.targets,
              [&](const Target &one) {
                return one.obstacle.empty() && !one.captured.empty() &&
                       passesDataOn(one, inner) == hasLedToIt &&
                       (inner.plan.isInner ||
                        (hasLedToIt && one.plan.isOfInputs()));
              });
          !point.synthesis && target != point.targets.end() &&
          !target->plan.isInner &&
          std::ranges::count(outer, &point,
                             &decltype(outer)::value_type::first) == 0 &&
          outer.size() < mostTried)
        outer.emplace_back(&point, *target);
  for (auto &[point, target] : outer) {
    target.plan.isUnoptimised = needsInspection(target.plan, finding);
    if (const auto reply = INVIVO_TRY(ask(runner.on(*point, target),
                                          runner.state.setupFor(target), task));
        reply.finding) {
      INVIVO_TRY(confirm(runner, *point, target, *reply.finding));
      return std::ranges::any_of(
          runner.state.summary.findings,
          std::bind_front(&Finding::isSameBug, &*reply.finding));
    }
  }
  return false;
}

FolderFiles prove(Runner &runner, const FuzzedPoint &point,
                  const Target &target, SavedFinding &finding) {
  const auto start = target.plan.isOfInputs()
                         ? target.plan.snapshot
                         : target.image->startOf(target.snapshot());
  const char *obstacle =
      target.plan.failingAllocation != 0 ? "it needs an allocation to fail"
      : target.image->patches.contains(target.plan.snapshot)
          ? "its code is newer than the capture; capture again"
      : !start ? "the image lacks the start of its process; capture that "
                 "program alone"
               : nullptr;
  Result<FolderFiles> files =
      start && !obstacle ? Prover(runner, point, target, finding, *start).run()
                         : fail("{}", obstacle);
  if (files)
    return std::move(*files);
  // No error here is worth ending the campaign for.
  finding.reproduction = fmt::format(
      "It has no {}, as {}.", reproducerScript,
      runner.state.isStopping() ? "the campaign was stopped; run it again"
                                : files.error().message);
  return {};
}

} // namespace invivo::campaign
