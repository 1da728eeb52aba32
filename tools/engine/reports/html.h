// The parts of report.html.
#pragma once

#include "tools/engine/reports/reports.h"

namespace invivo {

/// Any bytes as text, for an element or a quoted attribute. Line ends stay.
std::string escapeHtml(std::string_view text);

/// An SVG element.
std::string plotCoverage(const FolderResults &results);

/// The library's source files, coloured. Links into them come first, since only
/// the lines that they lead to get a name.
class SourceListing {
public:
  explicit SourceListing(const FolderResults &results) : results(results) {}

  /// "file:line", as a link if that file is listed.
  std::string link(const std::string &file, std::uint32_t line);
  std::string toHtml() const;

private:
  std::string shortName(const std::string &file) const {
    return relativeTo(results.sourceRoot, file).value_or(file);
  }
  std::string anchorOf(const std::string &file, std::uint32_t line) const;
  std::string listLines(const std::string &file, std::string_view text) const;

  const FolderResults &results;
  Lines linked;
};

} // namespace invivo
