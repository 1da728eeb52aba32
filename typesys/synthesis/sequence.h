// An input of synthesized drivers: a few calls, with a value for each argument.
//
// It names functions by key and arguments by position, so it keeps its meaning
// when drivers come and go.
#pragma once

#include "typesys/synthesis/drivers.h"

#include <string_view>
#include <unordered_map>

namespace invivo::synthesis {

struct Value {
  static constexpr std::uint8_t null = 0xff;
  /// For a file: the bytes are its path, and not its content.
  static constexpr std::uint8_t pathOnly = 1;

  /// Which of the objects that would do, the newest first. For a callback or a
  /// context, 0 is one of ours, and the host's follow.
  std::uint8_t choice = 0;
  std::string bytes;

  bool operator==(const Value &) const = default;
};

struct Call {
  /// Among Drivers::all.
  std::uint32_t driver = 0;
  /// One for each argument.
  std::vector<Value> values;
  /// Which of the call's allocations fails, from 1. Only calls that release
  /// objects are made after that.
  std::uint32_t failingAllocation = 0;

  bool operator==(const Call &) const = default;
};

struct Sequence {
  static constexpr std::size_t mostCalls = 32;

  bool followsCapturedCall = false;
  std::vector<Call> calls;

  bool operator==(const Sequence &) const = default;
};

class SequenceCodec {
public:
  /// `drivers` outlives this.
  explicit SequenceCodec(const Drivers &drivers);

  /// Never fails: a call of an unknown function is left out, and missing bytes
  /// are zeros. `sequence` is an argument so that its memory can be reused.
  void decode(std::string_view input, Sequence &sequence) const;
  Sequence decode(std::string_view input) const;
  std::string encode(const Sequence &sequence) const;
  /// `none` for a function that has no driver.
  std::uint32_t driverOf(std::uint32_t key) const;

private:
  const Drivers &drivers;
  std::vector<std::uint32_t> keys;
  std::unordered_map<std::uint32_t, std::uint32_t> byKey;
};

/// Only what these inputs call. They keep their meaning.
Drivers narrowedTo(const Drivers &drivers, std::string_view input);

inline constexpr std::uint64_t largestOutput = 4096;

bool isNull(const Argument &argument, const Value &value);
/// A number's bits, extended as its type requires; or an output's capacity.
std::uint64_t numberOf(const Argument &argument, const Value &value);
Value valueOfNumber(std::uint64_t number);
/// What the function gets of the bytes.
std::string_view contentOf(const Argument &argument, const Value &value);

/// What a callback of ours returns: `first` in so many calls, and then `later`.
struct Answers {
  int first = 0;
  unsigned count = 0;
  int later = 0;

  bool operator==(const Answers &) const = default;
};
Answers answersOf(const Argument &argument, const Value &value);
/// For answers from -1 to 1.
Value valueOfAnswers(const Answers &answers);

/// One that any function should cope with.
Value plainValue(const Argument &argument);
Call plainCall(const Drivers &drivers, std::uint32_t driver);

} // namespace invivo::synthesis
