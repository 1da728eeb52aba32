// The merged summary's sums and lists.
#include "tools/engine/jobs/merge/merge.h"

namespace invivo::merging {
namespace {

void addTotals(Merge &merge) {
  Summary &sum = merge.summary;
  for (const Source &source : merge.sources)
    for (const auto &[id, totals] : source.summary.merged)
      // A campaign may have gone on since it was last merged.
      if (CampaignTotals &kept =
              sum.merged.try_emplace(id, totals).first->second;
          std::tie(totals.executions, totals.seconds) >
          std::tie(kept.executions, kept.seconds))
        kept = totals;
  for (const auto &[id, totals] : sum.merged) {
    sum.executions += totals.executions;
    sum.seconds += totals.seconds;
    sum.unfinished += totals.unfinished;
    for (const auto &[name, count] : totals.refusedCalls)
      sum.refusedCalls[name] += count;
    for (const auto &[rule, count] : totals.passedOver)
      sum.passedOver[rule] += count;
  }
}

void addPoints(Merge &merge) {
  const auto worth = [](const PointSummary &point) {
    return std::tuple(point.fuzzed.size(), point.fuzzed, point.constraints,
                      point.until.goesOn, point.until.steps);
  };
  std::map<std::string, PointSummary> points;
  for (const Source &source : merge.sources)
    for (const PointSummary &point : source.summary.points)
      if (const auto [kept, isNew] =
              points.try_emplace(point.corpusFolder, point);
          worth(point) > worth(kept->second))
        kept->second = point;
  for (auto &[folder, point] : points) {
    point.executions = 0;
    for (const auto &[id, totals] : merge.summary.merged)
      if (const auto own = totals.points.find(folder);
          own != totals.points.end())
        point.executions += own->second;
    point.corpus = merge.corpusSizes[folder];
    if (const auto stored = merge.stored.points.find(Path(folder).filename());
        stored != merge.stored.points.end())
      point.newLines = countLines(stored->second.newLines);
    merge.summary.points.push_back(point);
  }
}

void addTexts(Merge &merge) {
  Summary &sum = merge.summary;
  Names leftOut;
  Names notes;
  for (const Source &source : merge.sources) {
    leftOut.insert(source.summary.leftOut.begin(),
                   source.summary.leftOut.end());
    notes.insert(source.summary.notes.begin(), source.summary.notes.end());
    sum.seed = std::max(sum.seed, source.summary.seed);
  }
  for (const PointSummary &point : sum.points)
    if (point.executions > 0)
      leftOut.erase(point.function);
  sum.leftOut = {leftOut.begin(), leftOut.end()};
  sum.notes = {notes.begin(), notes.end()};
}

void addOmissions(Merge &merge) {
  Summary &sum = merge.summary;
  std::map<std::string, Omission> omissions;
  std::map<std::tuple<std::string, std::string, std::string>, RefusedCall>
      refusals;
  Names failures;
  // A point that one campaign has fuzzed is no omission of the whole.
  Names fuzzed;
  for (const Source &source : merge.sources) {
    const Summary &added = source.summary;
    for (const Omission &omission : added.notFuzzed)
      if (Omission &kept =
              omissions.try_emplace(omission.function, omission).first->second;
          std::tie(omission.lines, omission.reason) <
          std::tie(kept.lines, kept.reason))
        kept = omission;
    for (const PointSummary &point : added.points)
      if (point.executions > 0 &&
          std::ranges::count(added.notFuzzed, point.function,
                             &Omission::function) == 0)
        fuzzed.insert(point.function);
    // The largest count, since a campaign may be among the sources twice.
    for (const RefusedCall &refusal : added.refusals)
      if (RefusedCall &kept =
              refusals
                  .try_emplace({refusal.name, refusal.path, refusal.point},
                               refusal)
                  .first->second;
          refusal.executions > kept.executions)
        kept = refusal;
    failures.insert(added.hostFailures.begin(), added.hostFailures.end());
  }
  for (const auto &[function, omission] : omissions)
    if (!fuzzed.contains(function))
      sum.notFuzzed.push_back(omission);
  Omission::sort(sum.notFuzzed);
  for (const auto &[key, refusal] : refusals)
    sum.addRefusal(refusal);
  sum.hostFailures = {failures.begin(), failures.end()};
}

/// The values come from the schedule, since only that has their ranks.
void addWaypoints(Merge &merge) {
  Summary &sum = merge.summary;
  for (const Source &source : merge.sources)
    for (const auto &[name, best] : source.summary.waypoints)
      sum.waypoints[name].unit = std::max(sum.waypoints[name].unit, best.unit);
  for (auto &[name, best] : sum.waypoints)
    for (const PointSummary &point : sum.points) {
      const auto stored =
          merge.stored.points.find(Path(point.corpusFolder).filename());
      if (stored == merge.stored.points.end() ||
          !stored->second.waypoints.domains.contains(name))
        continue;
      best.offer(stored->second.waypoints.domains.at(name).best, point.function,
                 point.corpusFolder);
    }
}

void addDiff(Merge &merge, const Lines &reached) {
  DiffSummary sum;
  Names absent;
  bool isAny = false;
  for (const Source &source : merge.sources)
    if (const auto &diff = source.summary.diff) {
      isAny = true;
      sum.changedLines = std::max(sum.changedLines, diff->changedLines);
      mergeLines(sum.unreached, diff->unreached);
      absent.insert(diff->absentFiles.begin(), diff->absentFiles.end());
    }
  removeLines(sum.unreached, reached);
  // A shard only counts those of the programs that it has run.
  sum.changedLines = std::max(sum.changedLines, countLines(sum.unreached));
  sum.absentFiles = {absent.begin(), absent.end()};
  if (isAny)
    merge.summary.diff = std::move(sum);
}

void addDrivers(Merge &merge) {
  Summary &sum = merge.summary;
  std::map<std::string, KeptDriver> kept;
  std::map<std::string, std::string> reasons;
  for (const Source &source : merge.sources) {
    const Summary &added = source.summary;
    sum.hasSynthesis |= added.hasSynthesis;
    sum.unlistedDoubts = std::max(sum.unlistedDoubts, added.unlistedDoubts);
    for (const KeptDriver &driver : added.keptDrivers)
      if (KeptDriver &own =
              kept.try_emplace(driver.function, driver).first->second;
          std::tie(driver.invents, driver.fates) <
          std::tie(own.invents, own.fates))
        own = driver;
    for (const auto &[function, reason] : added.droppedDrivers)
      reasons[function] = std::max(reasons[function], reason);
  }
  for (const auto &[function, driver] : kept)
    sum.keptDrivers.push_back(driver);
  for (const auto &[function, reason] : reasons)
    if (!kept.contains(function))
      sum.droppedDrivers.push_back({function, reason});
}

} // namespace

void mergeSummaries(Merge &merge, const Lines &reached) {
  merge.summary.lines = {countLines(merge.stored.total),
                         countLines(merge.stored.captured),
                         countLines(reached)};
  addTotals(merge);
  addPoints(merge);
  addTexts(merge);
  addOmissions(merge);
  addWaypoints(merge);
  addDiff(merge, reached);
  addDrivers(merge);
}

} // namespace invivo::merging
