// A campaign's domains and its diff: before the slices, and in the summary.
#include "tools/engine/jobs/campaign/stages.h"
#include "tools/engine/planning/domain_choice.h"
#include "typesys/support/compression.h"
#include "typesys/support/text.h"

namespace invivo::campaign {
namespace {

std::string basisOf(const State &state, const FuzzedPoint &point,
                    const DomainChoice &domain) {
  std::string text = domain.libraryHash;
  if (domain.name == "valid" || !domain.library.empty())
    text += joined(point.validRules);
  if (domain.name == "diff" || !domain.library.empty())
    for (const auto &[file, lines] : state.change.lines)
      for (const std::uint32_t line : lines)
        text += fmt::format(" {}:{}", file, line);
  return contentId(text).substr(0, 16);
}

DiffSummary summarizeDiff(const State &state) {
  DiffSummary summary{.absentFiles = state.change.absentFiles};
  for (const auto &[file, lines] : state.change.lines)
    for (const std::uint32_t line : lines)
      if (hasLine(state.stored.total, file, line)) {
        ++summary.changedLines;
        if (!hasLine(state.reached, file, line))
          summary.unreached[file].insert(line);
      }
  return summary;
}

} // namespace

Result<> chooseDomains(State &state) {
  const JobOptions &options = state.options;
  state.domains =
      INVIVO_TRY(parseDomains(options.waypoints, options.change.has_value()));
  INVIVO_TRY(checkDomains(state.domains, state.images));
  if (!options.change)
    return {};
  state.change =
      INVIVO_TRY(locateChange(*options.change, state.images, state.sourceRoot));
  for (const std::string &text : state.change.notes)
    state.note(text);
  if (state.change.lines.empty())
    state.note(fmt::format("'{}' changes none of the captured code, so it "
                           "steers nothing",
                           options.change->name));
  return {};
}

void resumeDomains(const State &state, FuzzedPoint &point) {
  for (const DomainChoice &chosen : state.domains) {
    WaypointLedger::Domain &domain =
        point.stored->waypoints.domains[chosen.name];
    if (const std::string basis = basisOf(state, point, chosen);
        basis != std::exchange(domain.basis, basis))
      domain.best = {};
  }
}

Nearness nearnessOf(const State &state, const Job &job) {
  if (state.change.lines.empty())
    return Nearness::Reaches;
  const WaypointLedger::Domain &diff =
      job.point.stored->waypoints.domains.at("diff");
  const auto held = diff.held.find(job.key);
  // If there is no best value, the held waypoints are from another diff.
  if (diff.best.value > 0 && held != diff.held.end() && !held->second.empty())
    return Nearness::Reaches;
  return job.point.mayReachChange ? Nearness::MayReach : Nearness::Far;
}

worker::WaypointChoice waypointsFor(const State &state, const Job &job) {
  // Domains compare an input with the captured call, which a driver does not
  // make.
  if (job.point.synthesis)
    return {};
  return {state.domains, state.change.lines, job.point.validRules};
}

void noteOtherSources(State &state) {
  for (const auto &[file, lines] : state.change.lines)
    if (const auto text = readFile(file, maxInputSize);
        text && isOtherSource(state.stored, file, *text))
      state.note(fmt::format("'{}' has changed since it was compiled; if the "
                             "diff is newer too, build and capture again",
                             file));
}

void summarizeWaypoints(const State &state, Summary &summary) {
  for (const DomainChoice &domain : state.domains) {
    DomainSummary &best = summary.waypoints[domain.name];
    for (const FuzzedPoint &point : state.points) {
      const Record &own = point.stored->waypoints.domains.at(domain.name).best;
      if (best.unit.empty())
        best.unit = own.unit;
      best.offer(own, point.plan().function,
                 OutputFolder::corpusOf(point.plan()));
    }
  }
  if (state.options.change)
    summary.diff = summarizeDiff(state);
}

} // namespace invivo::campaign
