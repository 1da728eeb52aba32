#include "tools/engine/jobs/merge/merge.h"

#include "typesys/support/compression.h"

#include "tools/engine/reports/reports.h"
#include "tools/model/formats/campaign_files.h"
#include "typesys/support/text.h"

namespace invivo {
namespace merging {
namespace {

namespace fs = std::filesystem;

CampaignTotals totalsOf(const Summary &summary) {
  CampaignTotals totals{summary.executions,   summary.seconds,    {},
                        summary.refusedCalls, summary.unfinished, summary.shard,
                        summary.passedOver};
  for (const PointSummary &point : summary.points)
    totals.points[point.corpusFolder] += point.executions;
  return totals;
}

Result<> addSource(Merge &merge, const Path &folder) {
  Source source{folder};
  // A shard that was killed early has a corpus, and nothing else.
  if (isPresent(folder / "summary.json") || !isPresent(folder / "findings")) {
    Summary &summary = source.summary = INVIVO_TRY(readSummary(folder));
    source.isMerged = !summary.merged.empty();
    if (!source.isMerged)
      summary.merged[summary.campaign.empty()
                         ? contentId(summaryText(summary)).substr(0, 16)
                         : summary.campaign] = totalsOf(summary);
  } else {
    merge.options.onNote(
        fmt::format("'{}' has no results yet", folder.string()));
  }
  std::error_code error;
  for (const auto &entry : fs::directory_iterator(folder / "corpus", error))
    if (entry.is_directory(error))
      if (auto plan = INVIVO_TRY(findPlanFor(entry.path() / "any")))
        source.plans[entry.path().filename()] = std::move(*plan);
  StoredSchedule stored = INVIVO_TRY(readSchedule(folder));
  source.code = stored.code;
  if (stored.images.empty())
    for (const auto &[name, plan] : source.plans)
      stored.images.try_emplace(plan.imageId);
  source.images = stored.images;
  addSchedule(merge.stored, std::move(stored), source.isMerged);
  merge.sources.push_back(std::move(source));
  return {};
}

Result<> readSources(Merge &merge) {
  const JobOptions &options = merge.options;
  std::map<Path, Path> byRealPath;
  std::error_code error;
  for (const Path &folder : options.folders) {
    if (!is_directory(folder, error))
      return fail("'{}' is not a folder; give the folders that campaigns were "
                  "given with -o",
                  folder.string());
    byRealPath.try_emplace(canonical(folder, error), folder);
  }
  if (isPresent(options.output / "summary.json"))
    byRealPath.try_emplace(canonical(options.output, error), options.output);
  for (const auto &[real, folder] : byRealPath) {
    if (options.isCancelled())
      return fail("interrupted");
    INVIVO_TRY(addSource(merge, folder));
  }
  if (std::ranges::all_of(merge.sources, [](const Source &source) {
        return source.summary.merged.empty();
      }))
    return fail("none of the folders has results; see why their campaigns "
                "ended, or wait for them");
  return {};
}

/// Lines, and the names of corpora, only mean the same for the same code. A
/// folder with no schedule is known by the images of its plans.
Result<> checkOneCode(const std::vector<Source> &sources) {
  std::map<std::string, std::string> codeOfImage;
  for (const Source &source : sources)
    for (const auto &[name, plan] : source.plans)
      if (!source.code.empty())
        codeOfImage[plan.imageId] = source.code;
  std::map<std::string, std::vector<std::string>> groups;
  for (const Source &source : sources) {
    std::string code = source.code;
    if (code.empty() && !source.plans.empty()) {
      const std::string &image = source.plans.begin()->second.imageId;
      code = codeOfImage.try_emplace(image, image).first->second;
    }
    if (!code.empty())
      groups[code].push_back("'" + source.folder.string() + "'");
  }
  if (groups.size() <= 1)
    return {};
  const auto most = std::ranges::max_element(
      groups, {}, [](const auto &group) { return group.second.size(); });
  std::vector<std::string> others;
  for (const auto &[code, names] : groups)
    if (code != most->first)
      others.insert(others.end(), names.begin(), names.end());
  return fail("{} {} from an image of other code than {}; merge without {}, or "
              "first resume {} on the same image",
              joined(others), others.size() == 1 ? "comes" : "come",
              most->second.front(), others.size() == 1 ? "it" : "them",
              others.size() == 1 ? "it" : "each");
}

void noteMissingShards(const Merge &merge) {
  std::map<std::uint64_t, std::set<std::uint32_t>> present;
  for (const auto &[id, totals] : merge.summary.merged)
    present[totals.shard.count].insert(totals.shard.index);
  for (const auto &[count, indexes] : present) {
    std::vector<std::string> gaps;
    std::uint64_t next = 1;
    const auto skipTo = [&](std::uint64_t index) {
      if (index > next)
        gaps.push_back(index == next + 1
                           ? std::to_string(next)
                           : fmt::format("{}-{}", next, index - 1));
      next = index + 1;
    };
    std::ranges::for_each(indexes, skipTo);
    skipTo(count + 1);
    if (!gaps.empty())
      merge.options.onNote(
          fmt::format("of {} shards, these have given no results: {}; merge "
                      "again once they have",
                      count, joined(gaps)));
  }
}

} // namespace

Result<std::optional<std::string>> readIfPresent(const Path &file) {
  auto bytes = readFile(file, maxInputSize);
  if (!bytes && !isPresent(file))
    return std::nullopt;
  return INVIVO_TRY(std::move(bytes));
}

} // namespace merging

Result<Summary> mergeFolders(const JobOptions &options) {
  using namespace merging;
  if (options.folders.empty() || options.output.empty())
    return fail(
        "give both 'folders' and 'output', to say what to merge and where");
  // An existing output is locked before it is read. A new one is only made once
  // the sources have been accepted.
  std::optional<OutputFolder> output;
  if (isPresent(options.output / "findings"))
    output = INVIVO_TRY(OutputFolder::open(options.output));
  Merge merge{options};
  INVIVO_TRY(readSources(merge));
  INVIVO_TRY(checkOneCode(merge.sources));
  INVIVO_TRY(openImages(merge));
  merge.output =
      output ? &*output
             : &output.emplace(INVIVO_TRY(OutputFolder::open(options.output)));
  const TemporaryFolder scratch = INVIVO_TRY(merge.output->createScratch());
  merge.scratch = scratch.path();
  INVIVO_TRY(keepImages(merge));
  INVIVO_TRY(mergeFindings(merge));
  INVIVO_TRY(mergeCorpora(merge));
  const Lines reached = finishSchedule(merge.stored);
  mergeSummaries(merge, reached);
  merge.summary.blockers = chooseBlockers(merge.stored.branches, reached);
  noteMissingShards(merge);
  INVIVO_TRY(merge.output->saveSummary(merge.summary));
  INVIVO_TRY(writeSchedule(options.output, merge.stored));
  INVIVO_TRY(writeReports(options.output));
  return std::move(merge.summary);
}

} // namespace invivo
