// What the reports are made from, and their parts.
#pragma once

#include "tools/libinvivo/campaign/schedule_file.h"
#include "tools/libinvivo/summary.h"

namespace invivo::reports {

struct Results {
  /// With the findings' reports.
  Summary summary;
  campaign::StoredSchedule stored;
  /// The captured lines, and those of every point.
  Lines reached;
  Path sourceRoot;

  /// Nothing for a file outside the root.
  std::optional<Path> relative(const std::string &file) const;
  std::string shortName(const std::string &file) const {
    return relative(file).value_or(file);
  }
};

/// `summary` is the folder's, for a caller that has it in full.
Result<Results> readResults(const Path &folder,
                            std::optional<Summary> summary = {});

std::string toSarif(const Results &results);
std::string toHtml(const Results &results);

/// Any bytes as text, for an element or a quoted attribute. Line ends stay.
std::string escapeHtml(std::string_view text);

/// An SVG element.
std::string plotCoverage(const Results &results);

/// The library's source files, coloured. Links into them come first, since only
/// the lines that they lead to get a name.
class SourceListing {
public:
  explicit SourceListing(const Results &results) : results(results) {}

  /// "file:line", as a link if that file is listed.
  std::string link(const std::string &file, std::uint32_t line);
  std::string toHtml() const;

private:
  std::string anchorOf(const std::string &file, std::uint32_t line) const;
  std::string listLines(const std::string &file, std::string_view text) const;

  const Results &results;
  Lines linked;
};

} // namespace invivo::reports
