#include "tools/engine/reports/reports.h"

#include "tools/model/formats/campaign_files.h"
#include "tools/model/formats/finding_files.h"

namespace invivo {
namespace {

std::optional<Path> within(const Path &root, const Path &file) {
  Path relative = file.lexically_relative(root);
  if (relative.empty() || *relative.begin() == "..")
    return std::nullopt;
  return relative;
}

} // namespace

Result<FolderResults> readResults(const Path &folder,
                                  std::optional<Summary> summary) {
  FolderResults results{
      folder, summary ? std::move(*summary) : INVIVO_TRY(readSummary(folder)),
      INVIVO_TRY(readSchedule(folder))};
  const StoredSchedule &stored = results.stored;
  results.reached = stored.reached();
  std::vector<Path> files;
  for (const auto &[file, lines] : stored.total)
    files.emplace_back(file);
  Summary &own = results.summary;
  for (auto *list : {&own.findings, &own.accepted, &own.doubtful})
    for (SavedFinding &finding : *list) {
      SavedFinding saved =
          readStoredFinding((folder / finding.inputFile).parent_path());
      finding.crash = std::move(saved.crash);
      finding.reproduction = std::move(saved.reproduction);
      finding.replayCommand = std::move(saved.replayCommand);
      finding.failingAllocation =
          std::max(finding.failingAllocation, saved.failingAllocation);
      files.emplace_back(finding.file);
    }
  results.sourceRoot = stored.sourceRoot.empty() ? guessSourceRoot(files)
                                                 : Path(stored.sourceRoot);
  return results;
}

std::optional<Path> relativeTo(const Path &sourceRoot,
                               const std::string &file) {
  if (Path(file).is_relative())
    return file;
  if (auto inside = within(sourceRoot, file))
    return inside;
  // One of the two may be named through a link.
  std::error_code ignored;
  return within(weakly_canonical(sourceRoot, ignored),
                weakly_canonical(Path(file), ignored));
}

Result<> checkSourceRoot(const Path &root) {
  if (std::error_code ignored; !root.empty() && !is_directory(root, ignored))
    return fail("the source root '{}' is not a folder; give the top of the "
                "library's checkout",
                root.string());
  return {};
}

namespace {

/// A submodule is part of the checkout that lists it.
std::optional<Path> checkoutAround(const Path &file) {
  std::optional<Path> found;
  std::error_code ignored;
  for (Path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (!exists(folder / ".git", ignored))
      continue;
    if (found &&
        readFile(folder / ".gitmodules", megabyte)
                .value_or("")
                .find("= " + found->lexically_relative(folder).string()) ==
            std::string::npos)
      break;
    found = folder;
  }
  return found;
}

} // namespace

Path guessSourceRoot(const std::vector<Path> &files) {
  const auto first = std::ranges::find_if(files, &Path::is_absolute);
  if (first == files.end())
    return "/";
  if (auto checkout = checkoutAround(*first))
    return *checkout;
  Path common = first->parent_path();
  for (const Path &file : files)
    while (file.is_absolute() && !within(common, file))
      common = common.parent_path();
  return common;
}

Result<ReportFiles> writeReports(const Path &folder, const Path &sourceRoot) {
  INVIVO_TRY(checkSourceRoot(sourceRoot));
  FolderResults results = INVIVO_TRY(readResults(folder));
  if (!sourceRoot.empty())
    results.sourceRoot = absolute(sourceRoot).lexically_normal();
  ReportFiles reports{results.summary.findings.size(), folder / "report.html",
                      folder / "findings.sarif", folder / "lcov.info"};
  INVIVO_TRY(
      writeFile(reports.sarif, sarifText(results, results.summary.findings)));
  if (std::error_code ignored; results.summary.accepted.empty())
    remove(folder / "accepted.sarif", ignored);
  else
    INVIVO_TRY(writeFile(folder / "accepted.sarif",
                         sarifText(results, results.summary.accepted)));
  INVIVO_TRY(writeFile(reports.lcov, lcovText(results)));
  INVIVO_TRY(writeFile(reports.html, htmlText(results)));
  return reports;
}

} // namespace invivo
