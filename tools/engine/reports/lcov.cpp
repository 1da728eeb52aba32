#include "tools/engine/reports/reports.h"

namespace invivo {

/// A count is 1 or 0, as executions are not counted by line.
std::string lcovText(const FolderResults &results) {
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

} // namespace invivo
