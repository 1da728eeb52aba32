// The table that the pass leaves in every object, and that the object's
// constructor hands to the runtime, if one is loaded. Objects outlive releases:
// `version` stays first, and a new layout gets a new number.
#pragma once

#include "typesys/support/address.h"

#include <array>

namespace invivo {

inline constexpr std::uint32_t fileTableVersion = 1;

/// Both take a FileTable and are weak references, null in an ordinary run.
#define INVIVO_REGISTER_SYMBOL "__invivo_register_file"
#define INVIVO_UNREGISTER_SYMBOL "__invivo_unregister_file"

/// `Address (PoisonRequest, Address start, size_t size)`, also weak. Native
/// code calls it in place of AddressSanitizer's manual poisoning.
#define INVIVO_POISON_SYMBOL "__invivo_poison"

enum class PoisonRequest : std::uint32_t {
  Poison = 0,
  Unpoison = 1,
  /// Returns the first poisoned byte, or 0.
  Find = 2,
};

/// The rest of that interface which programs use. Each returns 0, if anything.
inline constexpr std::array ignoredSanitizerCalls = {
    "__sanitizer_annotate_contiguous_container",
    "__sanitizer_annotate_double_ended_contiguous_container",
    "__sanitizer_start_switch_fiber",
    "__sanitizer_finish_switch_fiber",
    "__sanitizer_print_stack_trace",
    "__lsan_ignore_object",
    "__lsan_disable",
    "__lsan_enable",
    "__lsan_register_root_region",
    "__lsan_unregister_root_region",
    "__lsan_do_leak_check",
    "__lsan_do_recoverable_leak_check"};

/// Marks the functions in the saved bitcode that the JIT must not check.
inline constexpr const char *unsanitizedAttribute = "invivo-no-sanitize";
/// Likewise for arithmetic and members, where they ask that of
/// UndefinedBehaviorSanitizer.
inline constexpr const char *meantUndefinedAttribute = "invivo-meant-undefined";
/// Likewise for uninitialised values, and MemorySanitizer.
inline constexpr const char *meantUnsetAttribute = "invivo-meant-unset";

/// The name of the rows that have no size, and whose padding is in front of a
/// global.
inline constexpr const char *guardName = "__invivo_guard";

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
