// The long starting inputs that reach no more code than shorter ones. libFuzzer
// would choose them as often as any, and so spend nearly all its time on them.
// They get a fixed part of the work instead, as some faults need their length.
#pragma once

#include "typesys/inputs/limits.h"

#include <string>
#include <vector>

namespace invivo::sandbox {

class LongInputs {
public:
  void add(std::string_view input) {
    constexpr std::size_t mostBytes = 64 * megabyte;
    if (bytes < mostBytes)
      bytes += inputs.emplace_back(input).size();
  }

  /// For each mutation that is run. Its work is taken to go by its length.
  void account(std::size_t size) {
    constexpr std::int64_t ofExecution = 256;
    constexpr std::int64_t timesAsMuch = 4;
    const auto work = static_cast<std::int64_t>(size) + ofExecution;
    credit += size > longInputSize ? -timesAsMuch * work : work;
  }

  /// The one to mutate now, or null.
  const std::string *takeTurn() {
    return inputs.empty() || credit <= 0 ? nullptr
                                         : &inputs[turns++ % inputs.size()];
  }

private:
  std::vector<std::string> inputs;
  std::size_t bytes = 0;
  std::size_t turns = 0;
  std::int64_t credit = 0;
};

} // namespace invivo::sandbox
