// What a sequence came to in one execution: the calls that could be made, and
// the objects that they got.
#pragma once

#include "typesys/synthesis/sequence.h"

#include <span>

namespace invivo::synthesis {

struct LiveObject {
  enum class Source : std::uint8_t { Root, Call, Link };

  Address address = 0;
  std::uint32_t type = 0;
  Source source = Source::Root;
  /// Among the roots, the made calls, or the links of its parent's type.
  std::uint32_t index = 0;
  /// In an array of pointers.
  std::uint32_t element = 0;
  /// What it is a field of, or the first object of the call that gave it.
  std::uint32_t parent = none;
};

struct GivenValue {
  std::uint64_t word = 0;
  /// The one that was passed, or that the call made of it.
  std::uint32_t object = none;
  /// Made for it.
  AddressRange block;
  bool isNull = false;
};

struct MadeCall {
  /// In the sequence.
  std::uint32_t position = 0;
  /// In Transcript::values.
  std::uint32_t firstValue = 0;
  /// The execution's count when the call started.
  std::uint32_t earlierAllocations = 0;
  std::uint32_t result = none;
  /// As it left the register.
  std::uint64_t word = 0;
  bool hasFailed = false;
  /// Its failing allocation has come.
  bool hasLackedMemory = false;
};

/// The size of a block of invented memory, unless its type is known to be
/// larger.
inline constexpr std::uint64_t inventedSize = 2048;

/// A read of invented memory that nothing had written, or a call of it.
struct Filling {
  enum class Kind : std::uint8_t { Bytes, Pointer, Function };
  Kind kind = Kind::Bytes;
  /// The block's start.
  Address block = 0;
  std::uint32_t offset = 0;
  /// The pointer; or the bytes, as far as the input had any.
  Address pointer = 0;
  std::string_view bytes;
};

struct Transcript {
  std::vector<LiveObject> objects;
  /// The last may not have returned.
  std::vector<MadeCall> calls;
  std::vector<GivenValue> values;
  std::vector<Filling> fillings;
  /// One of our callbacks has been called.
  bool hasCalledBack = false;

  std::span<const GivenValue> valuesOf(const MadeCall &call,
                                       const Driver &driver) const {
    return std::span(values).subspan(call.firstValue, driver.arguments.size());
  }
};

enum class Dialect : std::uint8_t {
  /// To be read: like C, or C++ for methods, with long data cut short.
  Report,
  /// To be compiled, after `programHelpers`. It stops where a call fails.
  C,
  Cxx
};

std::vector<std::string> describeCalls(const Drivers &drivers,
                                       const Sequence &sequence,
                                       const Transcript &transcript,
                                       Dialect dialect = Dialect::Report);

/// Of the file that is made for an argument.
std::string pathOfValue(std::size_t index);

} // namespace invivo::synthesis
