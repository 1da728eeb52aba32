// What the sandbox has to know of libFuzzer's flags and of ASAN_OPTIONS.
// libFuzzer reads the same flags, and is the one to complain of them.
#pragma once

#include "tools/model/plan.h"

namespace invivo::target {

struct Settings {
  static Settings read(const std::vector<std::string> &commandLine);

  Limits limits;
  std::uint32_t seed = 0;
  bool findsLeaks = true;
  /// libFuzzer wants to know of each mutation whether it still crashes.
  bool isReducing = false;

  /// These are for a report of AddressSanitizer's kind.
  int exitStatus = 1;
  bool aborts = false;
  bool wantsToken = false;
};

} // namespace invivo::target
