// Changes one value of a sequence, or which calls it makes.
#pragma once

#include "typesys/inputs/mutator.h"
#include "typesys/synthesis/sequence.h"

namespace invivo::synthesis {

class SequenceMutator {
public:
  /// All outlive this. `samples` are data that the library has been given.
  SequenceMutator(const Drivers &drivers,
                  const std::vector<std::string> &samples,
                  ByteMutator mutateBytes);

  /// The input is the first `size` bytes of `buffer`. Returns its new size.
  std::size_t mutate(std::span<std::uint8_t> buffer, std::size_t size,
                     unsigned seed);

  /// Whether the last mutation is only worth keeping if it reaches new code.
  /// Nearly any further call changes some count, and would fill the corpus.
  bool needsNewEdge() const { return mostlyChangesCounts; }

  /// An input has been kept. Others may take its calls and its data.
  void remember(std::string_view input);

  /// Data that the library has written, for it to read again.
  void rememberOutput(std::string bytes);

  /// Any value that the argument may well have.
  Value makeValue(const Argument &argument);

private:
  template <class Items> auto &anyOf(Items &items) {
    return items[random() % items.size()];
  }
  bool oneIn(unsigned count) { return random() % count == 0; }

  auto callAt(std::size_t position) {
    return sequence.calls.begin() + static_cast<std::ptrdiff_t>(position);
  }

  Call makeCall(std::uint32_t driver);
  Value makeNumber(const Argument &argument);
  std::string makeContent(const Argument &argument);
  void changeBytes(std::string &bytes, std::size_t room);
  bool changeValue();
  bool addCall();
  bool addFollower();
  bool addSetter();
  bool replaceCall();
  void splice();
  void failAllocation();
  void addCallsOf(const std::string &input);
  void dropCall();
  void changeCalls();

  const Drivers &drivers;
  const std::vector<std::string> &samples;
  ByteMutator mutateBytes;
  const SequenceCodec codec;
  /// The names and numbers in the samples.
  std::vector<std::string> tokens;
  std::vector<std::uint32_t> targets;
  /// By type, the drivers that can take or give an object of it.
  std::vector<std::vector<std::uint32_t>> takers;
  std::vector<std::vector<std::uint32_t>> givers;
  /// The same for those that are setters. The last list is for no object.
  std::vector<std::vector<std::uint32_t>> setters;
  /// The same for those that take nothing else, and end it.
  std::vector<std::vector<std::uint32_t>> enders;
  /// By driver.
  std::vector<std::vector<std::uint32_t>> followers;
  std::vector<std::string> remembered;
  std::vector<std::string> outputs;
  std::minstd_rand random;
  Sequence sequence;
  std::size_t spareBytes = 0;
  bool mostlyChangesCounts = false;
};

} // namespace invivo::synthesis
