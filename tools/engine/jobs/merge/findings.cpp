// One folder for each ID, from the campaign that has the best of it.
#include "tools/engine/jobs/merge/merge.h"
#include "tools/engine/workers/experiments.h"
#include "tools/model/formats/finding_files.h"

namespace invivo::merging {
namespace {

struct Candidate {
  Path folder;
  /// Null if its campaign has found it to be fixed.
  const SavedFinding *listed = nullptr;
  std::string input;
  std::string plan;
  std::string nearest;
  /// Without the replay command, which depends on the folder.
  SavedFinding stored;

  /// The lowest is the best.
  auto cost() const {
    return std::tuple(!listed, listed && !listed->isConfirmed,
                      listed && !listed->synthesizedCall.empty(),
                      !isPresent(folder / reproducerScript), input.size(),
                      input, plan, nearest, reportText(stored));
  }
};

/// By the folder, such as "findings/3fa1c2d9".
using Candidates = std::map<Path, Candidate>;

Result<> addCandidates(const Source &source, Candidates &best) {
  std::map<Path, const SavedFinding *> listed;
  for (const auto *list : {&source.summary.findings, &source.summary.accepted,
                           &source.summary.doubtful})
    for (const SavedFinding &finding : *list)
      listed[Path(finding.inputFile).parent_path()] = &finding;
  for (const char *list : {"findings", "doubtful"})
    for (const Path &folder : listFolders(source.folder / list)) {
      const auto input = INVIVO_TRY(readIfPresent(folder / "input"));
      if (!input)
        continue;
      const Path name = list / folder.filename();
      const auto contentOf = [&](const char *file) {
        return readFile(folder / file, maxInputSize).value_or("");
      };
      Candidate candidate{folder,
                          listed[name],
                          *input,
                          contentOf("plan.json"),
                          contentOf("nearest-input"),
                          readStoredFinding(folder)};
      candidate.stored.replayCommand.clear();
      if (!best.contains(name) || candidate.cost() < best[name].cost())
        best[name] = std::move(candidate);
    }
  return {};
}

/// The reasons for acceptance, by ID. A finding is only accepted if every
/// campaign accepts it. An earlier merge's word only counts where no campaign
/// has the finding.
std::map<std::string, std::string>
acceptancesIn(const std::vector<Source> &sources) {
  std::map<std::string, std::pair<bool, std::string>> least;
  for (const Source &source : sources)
    for (const auto *list :
         {&source.summary.findings, &source.summary.accepted})
      for (const SavedFinding &finding : *list) {
        const std::pair own(source.isMerged, finding.acceptance);
        auto &kept = least.try_emplace(finding.id, own).first->second;
        kept = std::min(kept, own);
      }
  std::map<std::string, std::string> reasons;
  for (const auto &[id, kept] : least)
    reasons[id] = kept.second;
  return reasons;
}

/// Returns the path of its image, if that is among the merge's.
Result<std::string> store(const Merge &merge, const Path &name,
                          const Candidate &candidate) {
  std::map<Path, std::string> files;
  for (const Path &file : listFiles(candidate.folder))
    files[file.lexically_relative(candidate.folder)] =
        INVIVO_TRY(readFile(file, maxInputSize));
  const auto plan = INVIVO_TRY(findPlanFor(candidate.folder / "input"));
  const auto image =
      std::ranges::find(merge.images, plan ? plan->imageId : "", &Image::id);
  if (SavedFinding finding = candidate.stored;
      image != merge.images.end() && !finding.kind.empty()) {
    setReplayCommand(finding, *image, merge.output->path() / name / "input");
    for (auto &[file, content] : filesOf(finding))
      files[file] = std::move(content);
  }
  INVIVO_TRY(merge.output->replaceFinding(name, files));
  return image != merge.images.end() ? image->path.string() : "";
}

} // namespace

Result<> mergeFindings(Merge &merge) {
  Candidates best;
  for (const Source &source : merge.sources)
    INVIVO_TRY(addCandidates(source, best));
  Summary &summary = merge.summary;
  auto reasons = acceptancesIn(merge.sources);
  summary.hasSeveralImages = merge.stored.images.size() > 1;
  for (const auto &[name, candidate] : best) {
    const std::string image = INVIVO_TRY(store(merge, name, candidate));
    if (!candidate.listed)
      continue;
    SavedFinding finding = *candidate.listed;
    finding.acceptance = !finding.isDoubtful() ? reasons[finding.id] : "";
    finding.image = image.empty() ? finding.image : image;
    finding.aliases = candidate.stored.aliases;
    // Two shards may have come upon one bug at two of its lines.
    if (const auto same = std::ranges::find_if(
            summary.findings, std::bind_front(&Finding::isSameBug, &finding));
        finding.counts() && same != summary.findings.end()) {
      if (!same->synthesizedCall.empty() && finding.synthesizedCall.empty())
        *same = std::move(finding);
      continue;
    }
    (finding.isDoubtful()         ? summary.doubtful
     : finding.acceptance.empty() ? summary.findings
                                  : summary.accepted)
        .push_back(std::move(finding));
  }
  summary.dropSettledDoubts();
  return {};
}

} // namespace invivo::merging
