// Changes one field of an input and leaves the others as they are.
#pragma once

#include "typesys/inputs/dialogue.h"
#include "typesys/inputs/layout.h"

#include <random>
#include <span>

namespace invivo {

/// libFuzzer's: changes `size` bytes to at most `room`, and returns how many.
using ByteMutator = std::size_t (*)(std::uint8_t *bytes, std::size_t size,
                                    std::size_t room);

class Mutator {
public:
  /// Both outlive this. A command line is changed `commandShare` times as often
  /// as usual.
  Mutator(const Layout &layout, const std::vector<std::string> &captured,
          ByteMutator mutateBytes, double commandShare = 1);

  /// The input is the first `size` bytes of `buffer`. Returns its new size.
  std::size_t mutate(std::span<std::uint8_t> buffer, std::size_t size,
                     unsigned seed);

private:
  std::size_t mutateContent(std::size_t index, std::span<std::uint8_t> buffer,
                            std::size_t size);
  std::size_t mutateBytesOf(std::size_t index, std::span<std::uint8_t> buffer,
                            std::size_t size);
  std::size_t mutateDialogue(std::size_t index, std::span<std::uint8_t> buffer,
                             std::size_t size);
  void mutateNumber(const Field &field, std::string &bytes);

  const Layout &layout;
  const std::vector<std::string> &captured;
  ByteMutator mutateBytes;
  std::discrete_distribution<std::size_t> chooseField;
  std::minstd_rand random;
  std::vector<std::string> fields;
  Dialogue capturedDialogue;
};

} // namespace invivo
