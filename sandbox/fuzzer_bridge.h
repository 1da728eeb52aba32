// Hands the process over to libFuzzer.
#pragma once

#include "capture/image/files.h"
#include "jit/linked_code.h"
#include "sandbox/checks/hooks.h"

#include <functional>

namespace invivo::sandbox {

struct FuzzerOptions {
  /// New inputs are written to the first.
  std::vector<std::string> corpusFolders;
  std::string dictionary;
  std::uint64_t maxLength = 0;
  std::uint32_t seed = 0;
  /// For whatever else libFuzzer writes.
  std::string scratchFolder;
};

/// What instrumented code calls to report comparisons.
std::span<const Hook> fuzzerHooks();

/// Calls `testInput`, which says whether the input may be kept, until that ends
/// the process. libFuzzer logs to standard error.
[[noreturn]] void
runFuzzer(const FuzzerOptions &options, const LinkedCode &code,
          const std::function<bool(std::string_view)> &testInput);

} // namespace invivo::sandbox
