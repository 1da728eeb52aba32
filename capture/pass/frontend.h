// What the plugin's frontend half learns for its IR half. With -save-temps the
// two run in different processes, so it travels in the module, at the end of
// the recorded command line.
#pragma once

#include "typesys/types/source_notes.h"

#include <cstdint>
#include <set>
#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace invivo {

struct FrontendNotes {
  /// The debug info that the user asked for. Clang was told to make all of it.
  enum class DebugInfo : std::uint8_t { None, Lines, All };
  DebugInfo requested = DebugInfo::All;
  /// The code is written as text, which GNU as may have to read.
  bool isAssembly = false;
  /// Linkage names of what is declared no_sanitize("address"), of which clang
  /// leaves no trace in IR unless that sanitizer is on.
  std::set<std::string> unsanitized;
  /// The same for the other sanitizers, by the attribute that marks them.
  std::map<std::string, std::set<std::string>> exempt;
  SourceNotes source;
};

void appendNotes(const FrontendNotes &notes, std::string &commandLine);

/// Leaves the module with the command line that the user asked for, if any.
FrontendNotes takeNotes(llvm::Module &module);

} // namespace invivo
