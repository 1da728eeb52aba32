// What the JIT and the sandbox hand each other. Plain data, with no LLVM in it.
#pragma once

#include "jit/waypoints/include/invivo/domain.h"
#include "typesys/synthesis/drivers.h"

#include <array>
#include <map>
#include <string>
#include <vector>

namespace invivo {

/// What the drivers' object defines and imports, for the driver at an index.
inline std::string driverSymbol(std::size_t index) {
  return "invivo.driver." + std::to_string(index);
}
inline std::string calleeSymbol(std::size_t index) {
  return "invivo.callee." + std::to_string(index);
}

/// Names that instrumented code imports, beside the sanitizers' own.
namespace imports {
/// See comparison_kind.h. It keeps all registers but r11.
inline constexpr const char *compare = "__invivo_compare";
/// A byte for each file, which its quick code sets whenever it is entered.
inline constexpr const char *enteredFiles = "__invivo_entered_files";
/// Clears the poison of frames that an exception or longjmp has skipped.
inline constexpr const char *clearDeadFrames = "__invivo_clear_dead_frames";
/// Stands in for a function or a variable that the process does not have.
inline constexpr const char *missingSymbol = "__invivo_missing_symbol";
/// From the captured thread's copy of a thread-local to the running thread's.
inline constexpr const char *threadLocal = "__invivo_thread_local";
/// A signed 64-bit count, and what to call once it is negative.
inline constexpr const char *stepsLeft = "__invivo_steps_left";
inline constexpr const char *outOfSteps = "__invivo_out_of_steps";
/// An AddressRange: what the fuzzed buffers span.
inline constexpr const char *fuzzedRange = "__invivo_fuzzed_range";
/// Takes OperationTraits and two operands, which it checks. Returns the bits to
/// flip in the result.
inline constexpr const char *undefined = "__invivo_undefined";
/// Takes BoundsTraits, an offset in a member or an address in a container, the
/// size of the access, and the member's name or the container.
inline constexpr const char *outOfBounds = "__invivo_out_of_bounds";
/// Takes a variable's name, and returns the byte that it starts with.
inline constexpr const char *freshByte = "__invivo_fresh_byte";
/// As memset, for a variable that starts its life.
inline constexpr const char *fillVariable = "__invivo_fill_variable";
/// Takes DecisionTraits and two operands. Returns whether to invert the
/// outcome.
inline constexpr const char *decide = "__invivo_decide";
inline constexpr const char *rejoin = "__invivo_rejoin";
/// Around a member function that may change a container, and after one that
/// gives out pointers. Each takes BoundsTraits and the container.
inline constexpr const char *beginChange = "__invivo_begin_change";
inline constexpr const char *endChange = "__invivo_end_change";
inline constexpr const char *watchContainer = "__invivo_watch_container";
/// An address, and what to call when a function gives out a pointer below it:
/// with the pointer, where it goes, and where the return address is.
inline constexpr const char *handedBlockEnd = "__invivo_handed_block_end";
inline constexpr const char *returnedPointer = "__invivo_returned_pointer";
/// A byte for each KeyGroup, which its function sets when it is entered.
inline constexpr const char *enteredGroups = "__invivo_entered_groups";
inline constexpr const char *waypointState = "__invivo_waypoint_state";
/// A 64-bit count of all that has been allocated.
inline constexpr const char *allocatedBytes = "__invivo_allocated_bytes";
/// Takes a domain's index, a number, the site's own key and the C header's
/// declaration or null. Returns where the value is.
inline constexpr const char *numberedKey = "__invivo_numbered_key";
/// Takes two addresses, the most bytes, and a Compared.
inline constexpr const char *commonBits = "__invivo_common_bits";
/// In place of __asan_load8 in quick code: before a pointer is loaded, and one
/// that is then compared with null.
inline constexpr const char *loadPointer = "__invivo_load_pointer";
inline constexpr const char *loadOptionalPointer = "__invivo_load_optional";
} // namespace imports

/// What a synthesized driver passes in the registers and on the stack.
struct DriverWords {
  std::array<std::uint64_t, 6> integers;
  std::array<std::uint64_t, 8> vectors;
  /// With a word to spare beyond the limit.
  std::array<std::uint64_t, synthesis::mostStackBytes / 8 + 1> stack;
};

enum class Compared : std::uint8_t { Bytes, Strings, StringsOfAnyCase };

/// What the domains of waypoints keep during an execution, beside their keys.
struct WaypointState {
  static constexpr std::size_t mostDomains = 16;
  static constexpr std::uint64_t hasAssumed = 1;
  static constexpr std::uint64_t hasAssumedWrongly = 2;

  struct Own {
    std::array<std::uint64_t, waypoints::variableCount> variables;
    /// The allocated bytes that have been attributed to calls so far.
    std::uint64_t claimedBytes;
  };
  std::uint64_t assumptions;
  std::array<Own, mostDomains> domains;
};

struct SandboxSymbols {
  /// These replace any native function of the same name, but not JIT code.
  std::map<std::string, Address, std::less<>> byName;
  /// Free address space for the code. Fixed, so that reports repeat exactly.
  Address codeBase = 0;
};

/// An instruction of native code that reads or writes through a register.
struct NativeAccess {
  static constexpr std::int8_t none = -1;

  Address instruction = 0;
  std::int32_t displacement = 0;
  /// As the processor numbers its registers.
  std::int8_t base = none;
  std::int8_t index = none;
  std::uint8_t scale = 1;
  std::uint8_t length = 0;
  bool isWrite = false;
};

struct LinkedCode {
  /// A global that the native code does not have. One of no size is the guard
  /// in front of another.
  struct Global {
    std::string name;
    Address address = 0;
    std::uint64_t size = 0;
    std::uint64_t padding = 0;
    bool isWritable = false;
    bool isThreadLocal = false;
  };
  /// A native function whose calls go to JIT code.
  struct Forward {
    Address slot = 0;
    Address nativeEntry = 0;
    Address target = 0;
  };

  /// One domain's keys in one function: a 64-bit value for each.
  struct KeyGroup {
    std::uint32_t domain = 0;
    AddressRange values;
  };

  /// Bytes that go to a variable before the first execution.
  struct InitialValue {
    Address variable = 0;
    AddressRange bytes;
  };

  AddressRange range;
  /// The point.
  Address entry = 0;
  /// In the order of the plan's, and the functions that they call.
  std::vector<Address> drivers;
  std::vector<Address> callees;
  std::vector<Forward> forwards;
  std::vector<Global> globals;
  /// For code that is newer than the state. The functions then run once.
  std::vector<InitialValue> initialValues;
  std::vector<Address> initialisers;
  /// For each file, a byte for each edge or block.
  std::vector<AddressRange> counters;
  /// For the files that have any, a flag for each value of a constant table.
  std::vector<AddressRange> tableReads;
  /// For each file, whether its counters are the flags of quick code.
  std::vector<bool> isQuick;
  /// In the order of the files and of their own.
  std::vector<KeyGroup> keyGroups;
  /// .eh_frame sections.
  std::vector<Address> unwindTables;
};

} // namespace invivo
