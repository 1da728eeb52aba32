// Gives long inputs half of the work of mutation, and short ones the rest.
// libFuzzer would choose both as often, and so spend nearly all its time on the
// long. Those that reach no code of their own are not in its corpus at all, but
// some faults need their length.
#pragma once

#include "typesys/inputs/limits.h"

#include <string>
#include <vector>

namespace invivo::sandbox {

class LongInputs {
public:
  /// A starting input that libFuzzer has not kept.
  void add(std::string_view input) {
    constexpr std::size_t mostBytes = 64 * megabyte;
    if (bytes < mostBytes)
      bytes += spares.emplace_back(input).size();
  }

  /// For each mutation that is run. Its work is taken to go by its length.
  void account(std::size_t size) {
    constexpr std::int64_t ofExecution = 256;
    const auto work = static_cast<std::int64_t>(size) + ofExecution;
    credit += size > longInputSize ? -work : work;
  }

  /// The input to mutate in place of libFuzzer's choice, or null.
  const std::string *replace(std::string_view chosen) {
    if (chosen.size() > longInputSize)
      return credit < 0 && !lastShort.empty() ? &lastShort : nullptr;
    if (credit < 0 || lastShort.empty())
      lastShort = chosen;
    return spares.empty() || credit <= 0 ? nullptr
                                         : &spares[turns++ % spares.size()];
  }

private:
  std::vector<std::string> spares;
  std::size_t bytes = 0;
  std::size_t turns = 0;
  std::string lastShort;
  std::int64_t credit = 0;
};

} // namespace invivo::sandbox
