#include "tools/engine/planning/targets.h"

#include "capture/image/queries/snapshot_call.h"
#include "typesys/constraints/planner.h"
#include "typesys/inference/inference.h"
#include "typesys/inputs/captured_fields.h"

namespace invivo {
namespace {

SnapshotCall callOf(const Target &target) {
  return {*target.image, target.snapshot()};
}

Result<> applyConditions(Point &point, const std::vector<Rule> &conditions) {
  for (const Rule &rule : conditions) {
    const auto condition = INVIVO_TRY(resolve(rule, point.signature));
    for (Target &target : point.targets)
      if (target.obstacle.empty() && !holdsIn(condition, callOf(target)))
        target.obstacle =
            fmt::format("{} does not hold in it{}{}", rule.describe(),
                        rule.evidence.empty() ? "" : "; ", rule.evidence);
  }
  return {};
}

std::string explainEmptyLayout(const Point &point) {
  if (point.plan().isOfInputs())
    return "it reads no file or standard input, and has no options; give the "
           "program an input, or a server a client with --client";
  if (!point.withdrawn.empty())
    return "its probes left nothing to fuzz, as a guess may be wrong; "
           "say what holds with --constraint";
  return "no argument is clearly a byte buffer with its length or a C string, "
         "nor a file or stream that it reads; name one with --constraint, or "
         "choose a function that takes one";
}

void applyRepairs(const Point &point, Target &target) {
  Layout &layout = target.plan.layout;
  for (const Repair &repair : point.repairs)
    for (std::size_t i = 0; i < layout.size(); ++i) {
      if (layout[i].name != repair.argument)
        continue;
      apply(repair, layout[i], target.captured[i]);
      if (repair.kind != Repair::Kind::LargerUnits)
        continue;
      if (auto bytes = capturedBytes(layout[i], callOf(target), 0))
        target.captured[i] = std::move(*bytes);
      else
        target.obstacle = fmt::format("it is too short for this: {}",
                                      describe(repair, layout[i]));
    }
}

/// Data comes first, and the size of its pieces last.
void addObserved(const Point &point, const CapturedFields &observed,
                 PlannedCall &planned) {
  std::ptrdiff_t dataCount = 0;
  for (std::size_t i = 0; i < observed.layout.size(); ++i) {
    const Field &field = observed.layout[i];
    if (point.withdrawn.contains(field.name) ||
        (field.kind == Field::Kind::Pieces &&
         (planned.layout.empty() || !planned.layout.front().isInMemory())))
      continue;
    const std::ptrdiff_t at =
        field.hasContent() ? dataCount++ : std::ssize(planned.layout);
    planned.layout.insert(planned.layout.begin() + at, field);
    planned.captured.insert(planned.captured.begin() + at,
                            observed.captured[i]);
  }
  for (Field &field : planned.layout)
    for (Relation &relation : field.relations)
      relation.other += dataCount;
}

void describeResult(const Type &result, Plan &plan) {
  if (result.isPointer() ||
      (result.isNumber() && result.kind != Type::Kind::Float))
    plan.resultBits = 8 * result.size;
  if (result.kind == Type::Kind::Void)
    plan.resultWords = 0;
  else if (plan.resultBits != 0)
    plan.resultWords =
        std::min<std::uint64_t>(result.size / sizeof(Address), 2);
}

} // namespace

Result<> inferFromCalls(Point &point) {
  INVIVO_TRY(applyConditions(point, point.given.when));
  std::deque<SnapshotCall> calls;
  Calls usable;
  for (const Target &target : point.targets)
    if (target.obstacle.empty())
      usable.push_back(&calls.emplace_back(callOf(target)));
  if (!usable.empty())
    point.inferred = inferRules(point.signature, usable);
  return {};
}

Result<> planTargets(Point &point) {
  const Selection selection = INVIVO_TRY(selectFields(
      point.given, point.inferred, point.signature, point.withdrawn));
  point.notes = selection.notes;
  if (point.given.when.empty() &&
      std::ranges::any_of(selection.subjects, [](const Subject &subject) {
        return subject.field.isExternal();
      }))
    INVIVO_TRY(applyConditions(point, point.inferred.when));
  std::string contradiction;
  for (Target &target : point.targets) {
    if (!target.obstacle.empty())
      continue;
    PlannedCall planned =
        INVIVO_TRY(planCall(selection, point.signature, callOf(target)));
    target.obstacle = planned.obstacle;
    // With its data withdrawn, a number would only make it look fuzzed.
    const bool hasLostData =
        !point.withdrawn.empty() && planned.layout.empty() &&
        std::ranges::none_of(target.observed.layout, [&](const Field &field) {
          return field.hasContent() && !point.withdrawn.contains(field.name);
        });
    if (!hasLostData)
      addObserved(point, target.observed, planned);
    if (planned.contradictsUser)
      contradiction = planned.obstacle;
    if (target.obstacle.empty() && planned.layout.empty() &&
        (hasLostData || target.candidates.layout.empty()))
      target.obstacle = explainEmptyLayout(point);
    if (encodeInput(planned.captured).size() > maxInputSize)
      target.obstacle =
          fmt::format("its arguments are larger than the limit of "
                      "{} MB; capture a smaller call",
                      maxInputSize / megabyte);
    if (!target.obstacle.empty())
      planned = {};
    describeResult(*point.signature.result, target.plan);
    target.plan.layout = std::move(planned.layout);
    target.captured = std::move(planned.captured);
    applyRepairs(point, target);
  }
  if (!contradiction.empty() && !point.canBeFuzzed())
    return fail("{}", contradiction);
  return {};
}

bool lacksFields(const Point &point, const Target &target) {
  return target.obstacle == explainEmptyLayout(point);
}

Result<> withdrawGuess(Point &point, const std::string &argument) {
  point.withdrawn.insert(argument);
  return planTargets(point);
}

Result<std::optional<std::string>> addRepair(Point &point,
                                             const Repair &repair) {
  if (std::ranges::count(point.repairs, repair) > 0)
    return std::nullopt;
  point.repairs.push_back(repair);
  INVIVO_TRY(planTargets(point));
  for (const Target &target : point.targets)
    for (const Field &field : target.plan.layout)
      if (field.name == repair.argument)
        return describe(repair, field);
  return std::nullopt;
}

} // namespace invivo
