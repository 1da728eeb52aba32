// Which of Clang's sanitizers, or Valgrind, shows a finding, and how.
#pragma once

#include "tools/model/finding.h"

namespace invivo::reproduce {

/// What the program is made of.
struct Parts {
  bool hasCxx = false;
  bool hasLibraryWithoutBitcode = false;
};

/// All of these are for a shell.
struct Checker {
  /// For the compiler and the linker.
  std::string flags;
  /// Lines that run before the build, and those just before the program.
  std::string beforeBuild;
  std::string beforeRun;
  /// The start of the program's command.
  std::string launcher;
  /// A command that succeeds if the fault has happened. $? is the program's.
  std::string test = "(($? == 86))";
};

Checker chooseChecker(const Finding &finding, Parts parts);

} // namespace invivo::reproduce
