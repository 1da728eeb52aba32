// What the plugin's frontend half learns for its IR half. Clang gives the two
// no channel, so it is a global, set anew for each file.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace invivo {

struct FrontendNotes {
  /// The debug info that the user asked for. Clang was told to make all of it.
  enum class DebugInfo : std::uint8_t { None, Lines, All };
  DebugInfo requested = DebugInfo::All;
  /// Linkage names of what is declared no_sanitize("address"), of which clang
  /// leaves no trace in IR unless that sanitizer is on.
  std::set<std::string> unsanitized;
};

FrontendNotes &frontendNotes();

} // namespace invivo
