// The mutations that know the program: they put into an input what the code
// compared a part of it with, or one of the code's own constants.
#pragma once

#include <cstdint>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace invivo::sandbox {

class GuidedMutator {
public:
  /// `words` outlives this.
  GuidedMutator(const std::vector<std::string> &words, std::uint32_t seed)
      : words(words), random(seed) {}

  /// Before each execution: decides whether it reports its comparisons.
  void prepareExecution();
  /// An input was kept, so there may be new comparisons to get past.
  void noteProgress() { fruitlessTraces = 0; }

  /// As a ByteMutator. It leaves most calls to libFuzzer.
  std::size_t mutate(std::span<std::uint8_t> buffer, std::size_t size);

private:
  bool replaceOperand(std::span<std::uint8_t> input);
  /// These return the new size, or 0 for no change.
  std::size_t replaceText(std::span<std::uint8_t> buffer, std::size_t size);
  std::size_t addWord(std::span<std::uint8_t> buffer, std::size_t size);

  const std::vector<std::string> &words;
  std::minstd_rand random;
  std::uint64_t fruitlessTraces = 0;
  /// The log is of the last execution, and has not been used.
  bool hasFreshLog = false;
};

} // namespace invivo::sandbox
