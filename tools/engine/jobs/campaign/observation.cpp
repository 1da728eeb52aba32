// Turns the candidates that pass their trial into fields.
#include "tools/engine/jobs/campaign/stages.h"

namespace invivo::campaign {
namespace {

using Passed = std::vector<std::pair<std::uint32_t, Field>>;

/// By their positions among the target's candidates.
Result<Passed> tryCandidates(Runner &runner, FuzzedPoint &point,
                             Target &target) {
  worker::Setup setup = runner.state.setupFor(target);
  const std::size_t first = setup.plan.layout.size();
  std::ranges::copy(target.candidates.layout,
                    std::back_inserter(setup.plan.layout));
  std::ranges::copy(target.candidates.captured,
                    std::back_inserter(setup.captured));
  auto reply =
      INVIVO_TRY(ask(runner.on(point, target), setup, worker::ObserveTask()));
  // What the command has given a program is surely meant as its input.
  if (const Field &best = target.candidates.layout.front();
      target.plan.isOfInputs() &&
      (!point.isTentative || (best.isExternal() && !best.isGuess)))
    target.obstacle = reply.obstacle;
  mergeLines(runner.state.varied, reply.varied);
  for (auto &[index, field] : reply.fields)
    index -= first;
  return std::move(reply.fields);
}

/// A point's snapshots share their inputs. So a number that has passed for only
/// some of them has its place in the others too, with no value but its own.
void keepPassed(Target &target, const Passed &passed, const Names &numbers) {
  const CapturedFields candidates = std::exchange(target.candidates, {});
  unsigned files = 0;
  for (auto [index, field] : passed)
    if (field.hasContent()) {
      if (field.kind == Field::Kind::HostFile && ++files > 1)
        field.name += fmt::format(" {}", files);
      target.observed.add(field, candidates.captured[index]);
    }
  if (target.plan.layout.empty() && passed.empty())
    return;
  Names added;
  for (std::size_t i = 0; i < candidates.layout.size(); ++i) {
    Field field = candidates.layout[i];
    if (!numbers.contains(field.name) || !added.insert(field.name).second)
      continue;
    field.domain.least = field.domain.most =
        field.format().numberOf(decodeNumber(field, candidates.captured[i]));
    const auto own =
        std::ranges::find(passed, field.name,
                          [](const auto &entry) { return entry.second.name; });
    target.observed.add(own == passed.end() ? field : own->second,
                        candidates.captured[i]);
  }
}

} // namespace

Result<> observePoint(Runner &runner, FuzzedPoint &point) {
  // A function that has not taken another number by then hardly will.
  constexpr std::size_t mostInVain = 2;
  std::map<Target *, Passed> passed;
  Names &numbers = point.observedNumbers;
  for (const std::size_t index : point.jobs) {
    const Job &job = runner.state.jobs[index];
    Target &target = job.target;
    const Layout &candidates = target.candidates.layout;
    if (candidates.empty() || !target.obstacle.empty() || !job.speaksForPoint)
      continue;
    Passed &own = passed[&target];
    if (passed.size() <= mostInVain || !numbers.empty() ||
        candidates.front().hasContent())
      own = INVIVO_TRY(tryCandidates(runner, point, target));
    for (const auto &[index, field] : own)
      if (!field.hasContent())
        numbers.insert(field.name);
  }
  if (passed.empty())
    return {};
  for (const auto &[target, own] : passed)
    keepPassed(*target, own, numbers);
  INVIVO_TRY(planTargets(point));
  for (Target &target : point.targets)
    target.isVoid |= point.isTentative && lacksFields(point, target);
  return {};
}

Result<> observeLater(Runner &runner, FuzzedPoint &point, Target &target) {
  const Layout &candidates = target.candidates.layout;
  Passed own;
  if (!point.observedNumbers.empty() || candidates.front().hasContent())
    own = INVIVO_TRY(tryCandidates(runner, point, target));
  keepPassed(target, own, point.observedNumbers);
  INVIVO_TRY(planTargets(point));
  target.isVoid |= point.isTentative && lacksFields(point, target);
  return {};
}

} // namespace invivo::campaign
