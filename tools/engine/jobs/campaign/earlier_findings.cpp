// Keeps what earlier campaigns on a folder have found.
#include "tools/engine/jobs/campaign/stages.h"

#include "tools/engine/workers/experiments.h"
#include "tools/model/formats/campaign_files.h"
#include "tools/model/formats/finding_files.h"

namespace invivo::campaign {
namespace {

namespace fs = std::filesystem;

/// Rebuilds the list from the findings' folders. It includes fixed ones, until
/// they are run again.
std::vector<SavedFinding> findingsInFolders(const Path &root) {
  std::vector<SavedFinding> findings;
  for (const std::string list : {"findings", "doubtful"})
    for (const Path &input : listFiles(root / list)) {
      if (input.filename() != "input" ||
          input.parent_path().parent_path() != root / list)
        continue;
      SavedFinding finding{readStoredFinding(input.parent_path())};
      finding.inputFile = Path(list) / finding.id / "input";
      finding.isConfirmed = true;
      if (list == "doubtful" && !finding.isDoubtful())
        finding.verdict.doubt =
            "an earlier campaign has doubted it; its report says why";
      if (const auto plan = findPlanFor(input).value_or(std::nullopt)) {
        finding.point = finding.point.empty() ? plan->function : finding.point;
        finding.synthesizedCall = plan->drivers ? finding.point : "";
      }
      findings.push_back(std::move(finding));
    }
  return findings;
}

/// The findings, the accepted ones and the doubtful crashes.
Result<std::vector<SavedFinding>> listedFindings(const Path &root) {
  auto last = readSummary(root);
  if (!last && hasNewerSummary(root))
    return tl::unexpected(last.error());
  if (!last)
    return findingsInFolders(root);
  return last->allFindings();
}

/// The plans of the findings that were made on that image, by the path of their
/// input.
Result<std::map<Path, Plan>> plansOnImage(const Path &root,
                                          const std::string &id) {
  std::map<Path, Plan> plans;
  for (const SavedFinding &finding : INVIVO_TRY(listedFindings(root)))
    if (const auto plan = INVIVO_TRY(findPlanFor(root / finding.inputFile));
        plan && plan->imageId == id && !finding.isDoubtful())
      plans.emplace(root / finding.inputFile, *plan);
  return plans;
}

} // namespace

Result<> loadEarlierFindings(State &state) {
  const Path &root = state.output->path();
  for (SavedFinding &finding : INVIVO_TRY(listedFindings(root))) {
    const Path input = root / finding.inputFile;
    // The user has deleted it.
    if (!isPresent(input))
      continue;
    const Plan plan = INVIVO_TRY(findPlanFor(input)).value_or(Plan());
    const bool isFuzzed =
        std::ranges::any_of(state.points, [&](const Point &point) {
          return point.plan().point == plan.point;
        });
    finding.input = INVIVO_TRY(readFile(input, maxInputSize));
    finding.nearest = INVIVO_TRY(findNearestFor(input));
    finding.aliases = readStoredFinding(input.parent_path()).aliases;
    finding.acceptance = finding.acceptanceIn(state.options.accepted);
    if (!plan.drivers)
      finding.failingAllocation = plan.failingAllocation;
    const Path further =
        OutputFolder::furtherImage(state.options.output, plan.imageId);
    if (std::error_code ignored; !isFuzzed && exists(further, ignored)) {
      finding.image = further;
      state.stored.images[plan.imageId] = absolute(further).lexically_normal();
      state.summary.hasSeveralImages = true;
    } else if (finding.image.empty()) {
      finding.image = state.images.front().path;
    }
    state.earlier.push_back(
        {std::move(finding), plan, isFuzzed ? Readiness::No : Readiness::Yes});
  }
  return {};
}

Result<std::optional<std::string>>
keepImageOfFindings(const OutputFolder &output) {
  const auto image = Image::open(output.path() / "image.ivi");
  if (!image || INVIVO_TRY(plansOnImage(output.path(), image->id)).empty())
    return std::nullopt;
  const Path kept = OutputFolder::furtherImage(output.path(), image->id);
  std::error_code error;
  if (exists(kept, error))
    return std::nullopt;
  fs::copy_file(image->path, kept, error);
  if (error)
    return fileError("write", kept, error.value());
  return image->id;
}

Result<> dropImageUnlessNeeded(const OutputFolder &output,
                               const std::string &id) {
  const Image image = INVIVO_TRY(Image::open(output.path() / "image.ivi"));
  const Path kept = OutputFolder::furtherImage(output.path(), id);
  bool isNeeded = false;
  for (const auto &entry : INVIVO_TRY(plansOnImage(output.path(), id))) {
    const Path &input = entry.first;
    const Plan &plan = entry.second;
    const PointId &point = plan.drivers ? plan.drivers->captured : plan.point;
    if (std::ranges::any_of(image.snapshots, [&](const Snapshot &snapshot) {
          return ((plan.drivers || !image.isStart(snapshot)) &&
                  identify(image.pointOf(snapshot)) == point) ||
                 (image.isAtMain(snapshot) &&
                  image.inputsOf(snapshot) == point);
        }))
      continue;
    isNeeded = true;
    SavedFinding finding = readStoredFinding(input.parent_path());
    setReplayCommand(finding, INVIVO_TRY(Image::open(kept)), input);
    for (const auto &[name, content] : filesOf(finding))
      INVIVO_TRY(writeFile(input.parent_path() / name, content));
  }
  if (std::error_code ignored; !isNeeded)
    fs::remove(kept, ignored);
  return {};
}

} // namespace invivo::campaign
