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
  /// Only there to keep a RowGroup alive.
  Address keptRows;
};

inline constexpr std::uint64_t rowGroupMark = 0xd1a9'776f'7276'69c7;

/// Anywhere in the file's module; `rowCount` RowAddress follow. A row that is
/// in no group is one whose subject the linker dropped.
struct RowGroup {
  std::uint64_t mark;
  /// From the group to FileTable::slots, which says whose it is.
  std::int32_t slotsDistance;
  std::uint32_t rowCount;
};

struct RowAddress {
  /// Index in the Manifest.
  std::uint32_t row;
  /// For a call target: from the group to it.
  std::int32_t callDistance;
  /// For a thread-local, a function that returns its address.
  Address chosen;
  Address own;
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
