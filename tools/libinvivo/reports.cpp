#include "tools/libinvivo/reports.h"

#include "tools/libinvivo/reports/results.h"
#include "tools/libinvivo/summary_file.h"

namespace invivo {
namespace {

using reports::Results;

/// A count is 1 or 0, as executions are not counted by line.
std::string toLcov(const Results &results) {
  std::string text;
  for (const auto &[file, lines] : results.stored.total) {
    // The format has no way to write such a name.
    if (lines.empty() || file.find_first_of("\r\n") != std::string::npos)
      continue;
    text += fmt::format("TN:\nSF:{}\n", file);
    std::size_t hit = 0;
    for (const std::uint32_t line : lines) {
      const unsigned count = hasLine(results.reached, file, line) ? 1 : 0;
      hit += count;
      text += fmt::format("DA:{},{}\n", line, count);
    }
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", lines.size(), hit);
  }
  return text;
}

std::optional<Path> within(const Path &root, const Path &file) {
  Path relative = file.lexically_relative(root);
  if (relative.empty() || *relative.begin() == "..")
    return std::nullopt;
  return relative;
}

} // namespace

Result<Results> reports::readResults(const Path &folder,
                                     std::optional<Summary> summary) {
  Results results{summary ? std::move(*summary)
                          : INVIVO_TRY(readSummary(folder)),
                  INVIVO_TRY(campaign::readSchedule(folder))};
  const campaign::StoredSchedule &stored = results.stored;
  results.reached = stored.reached();
  std::vector<Path> files;
  for (const auto &[file, lines] : stored.total)
    files.emplace_back(file);
  Summary &own = results.summary;
  for (auto *list : {&own.findings, &own.accepted, &own.doubtful})
    for (SavedFinding &finding : *list) {
      finding.report =
          readFile((folder / finding.inputFile).replace_filename("report.txt"),
                   16 * megabyte)
              .value_or("");
      files.emplace_back(finding.file);
    }
  results.sourceRoot = stored.sourceRoot.empty() ? guessSourceRoot(files)
                                                 : Path(stored.sourceRoot);
  return results;
}

std::optional<Path> Results::relative(const std::string &file) const {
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

Path guessSourceRoot(const std::vector<Path> &files) {
  const auto first = std::ranges::find_if(files, &Path::is_absolute);
  if (first == files.end())
    return "/";
  std::error_code ignored;
  for (Path folder = first->parent_path(); folder.has_relative_path();
       folder = folder.parent_path())
    if (exists(folder / ".git", ignored))
      return folder;
  Path common = first->parent_path();
  for (const Path &file : files)
    while (file.is_absolute() && !within(common, file))
      common = common.parent_path();
  return common;
}

Result<Reports> writeReports(const Path &folder, const Path &sourceRoot) {
  INVIVO_TRY(checkSourceRoot(sourceRoot));
  Results results = INVIVO_TRY(reports::readResults(folder));
  if (!sourceRoot.empty())
    results.sourceRoot = absolute(sourceRoot).lexically_normal();
  Reports reports{folder / "report.html", folder / "findings.sarif",
                  folder / "lcov.info", results.summary.findings.size()};
  INVIVO_TRY(writeFile(reports.sarif, toSarif(results)));
  INVIVO_TRY(writeFile(reports.lcov, toLcov(results)));
  INVIVO_TRY(writeFile(reports.html, toHtml(results)));
  return reports;
}

} // namespace invivo
