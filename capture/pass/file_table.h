// The table that the pass leaves in every object, and that the object's
// constructor hands to the runtime, if one is loaded. Objects outlive releases:
// `version` stays first, and a new layout gets a new number.
#pragma once

#include "typesys/support/address.h"

namespace invivo {

inline constexpr std::uint32_t fileTableVersion = 1;

/// Both take a FileTable and are weak references, null in an ordinary run.
#define INVIVO_REGISTER_SYMBOL "__invivo_register_file"
#define INVIVO_UNREGISTER_SYMBOL "__invivo_unregister_file"

/// Marks the functions in the saved bitcode that the JIT must not check.
inline constexpr const char *unsanitizedAttribute = "invivo-no-sanitize";

struct FileTable {
  std::uint64_t version;
  /// The runtime's list of loaded files.
  Address next;
  /// A compressed Manifest.
  Address manifest;
  std::uint64_t manifestSize;
  Address bitcode;
  std::uint64_t bitcodeSize;
  Address slots;
  Address control;
  /// Two addresses for each row that is not a call target: chosen, then own.
  /// For a thread-local, the first is a function that returns its address.
  Address addresses;
  /// 32 bits for each call target: its distance from this array.
  Address callTargets;
};

/// How a file's entry checks behave once a slot is set.
struct SlotControl {
  /// `bool (Address function)`. A variadic function can only pass its arguments
  /// on by a jump, so it asks first, and the runtime later jumps back to it.
  Address shouldDivertVariadic;
  /// Return the slot's result instead of running the body after it.
  std::uint8_t forwarding;
};

} // namespace invivo
