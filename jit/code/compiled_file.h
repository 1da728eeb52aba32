// One source file as relocatable machine code. It holds no address of the
// guest's, so it serves every snapshot in which the file's names are bound in
// the same way.
#pragma once

#include "capture/image/snapshot.h"
#include "jit/code/linked_code.h"

#include <string_view>

namespace invivo {

enum class Flavour : std::uint8_t {
  /// Optimised, with libFuzzer's counters.
  Fuzzing,
  /// The same, metered for executions that go on past the point's return.
  MeteredFuzzing,
  /// Quick to compile, metered, and with a flag for each block of the
  /// unoptimised code. It counts lines, and is fuzzed until there is better.
  Quick,
  /// Metered and not optimised at all, with the variables' debug info.
  Debugging,
};

struct WaypointOptions;

struct CodeOptions {
  Flavour flavour = Flavour::Fuzzing;
  bool checksUndefined = false;
  /// The address of the TracingGate. Testing a fixed address takes one
  /// instruction and no register.
  Address tracingGate = 0;
  /// Null for none.
  const WaypointOptions *waypoints = nullptr;

  bool isOptimised() const { return flavour <= Flavour::MeteredFuzzing; }
};

/// Imported for a function's address. The bare name is only ever called.
inline constexpr std::string_view addressSuffix = ".invivo.address";
/// The only function that the linker sees. It keeps the others alive.
inline constexpr const char *anchorSymbol = "invivo.anchor";
inline constexpr const char *countersSymbol = "invivo.counters";
inline constexpr const char *tableReadsSymbol = "invivo.table_reads";
/// After a variable's name, for a copy of its initial value.
inline constexpr std::string_view initialValueSuffix = ".invivo.initial";
inline constexpr const char *keysSymbol = "invivo.keys";
inline constexpr const char *nullArgumentsSymbol = "invivo.null_arguments";

/// Some argument pointed into a fuzzed buffer.
inline constexpr std::uint8_t gotFuzzedBuffer = 0x80;

/// After those bytes come the first pointer arguments of the same calls.
constexpr std::size_t objectOffset(std::size_t functions, std::size_t index) {
  return functions + index * sizeof(Address);
}

struct CompiledFile {
  struct Export {
    std::string linkageName;
    std::string symbol;
    /// It is what the function's native address holds, not just a copy for
    /// inlining.
    bool isDefinition = true;
  };
  struct Global {
    std::string symbol;
    LinkedCode::Global shape;
  };
  /// Its id is its function and its position there, in the unoptimised bitcode.
  struct Block {
    std::vector<std::uint32_t> lines;
    /// The position of the nearest block that every way to it passes.
    std::uint32_t dominator = 0;
    /// Of the branch that alone leads to it, or 0.
    std::uint32_t branchLine = 0;
    /// Linkage names.
    std::vector<std::string> callees;
  };
  struct Loop {
    /// The position of the block that each round starts with.
    std::uint32_t header = 0;
    std::uint32_t firstLine = 0;
    std::uint32_t lastLine = 0;
  };
  struct FunctionLines {
    std::string linkageName;
    std::string file;
    std::vector<Block> blocks;
    /// Outer ones first.
    std::vector<Loop> loops;
  };
  /// Names a line by what it uses, and so survives a move.
  struct LineMark {
    std::uint32_t line = 0;
    std::uint32_t mark = 0;
    /// The same for all lines that write to one array through one index or
    /// cursor; 0 for any other line.
    std::uint32_t writeMark = 0;
    /// The mark that earlier releases gave it under _FORTIFY_SOURCE.
    std::uint32_t fortifiedMark = 0;
    /// How many overloads come before its function.
    std::uint32_t overload = 0;
  };
  /// A key's id is its position here, which is from the unoptimised bitcode.
  struct KeyGroup {
    std::uint32_t domain = 0;
    std::string linkageName;
    std::string file;
    /// Of each key.
    std::vector<std::uint32_t> lines;
  };

  Flavour flavour = Flavour::Fuzzing;
  std::string object;
  std::vector<Export> exports;
  std::vector<Global> globals;
  std::uint64_t counterCount = 0;
  std::uint64_t tableReadCount = 0;
  /// For Flavour::Quick, in the order of the counters.
  std::vector<FunctionLines> lines;
  /// For the same: the MD5 of each source file, where the compiler gave one.
  std::map<std::string, std::string> checksums;
  /// By source file, in order.
  std::map<std::string, std::vector<LineMark>> lineMarks;
  /// For each function that is part of a recursion, its first one by name.
  std::map<std::string, std::string> cycles;
  /// The functions that only one other can call.
  std::vector<std::string> helpers;
  /// Those that are declared `no_sanitize("address")`.
  std::vector<std::string> unsanitized;
  /// Those that are declared `no_sanitize("memory")`, or test a sparse set.
  std::vector<std::string> usersOfUnset;
  /// Those that are declared with `alloc_size`.
  std::vector<std::string> allocators;
  /// When a function gives up: always, if its argument says so, or if the
  /// function that it ends with always does.
  enum class FailureHelper : std::uint8_t { Always, OnRequest, WithCallee };
  /// The small functions that have no other work. A failure in one is its
  /// caller's.
  std::map<std::string, FailureHelper> failureHelpers;
  /// By function, the lines whose calls catch exceptions of some type.
  std::map<std::string, std::vector<std::uint32_t>> catchers;
  /// The imports whose version the file chooses, by `.symver`.
  std::vector<std::string> versionedImports;
  /// In metered code each of these functions has a byte about its last call: a
  /// bit for each pointer argument that was null, and gotFuzzedBuffer.
  std::vector<std::string> withNullArguments;
  /// The constants that an input may have to contain.
  std::vector<std::string> words;
  std::vector<KeyGroup> keyGroups;
  /// The sizes of the Renewal's variables, by linkage name.
  std::map<std::string, std::uint64_t> renewed;
  /// Moved lines, which are not cached. The other members already have them
  /// applied, but the object's debug info does not.
  Moves moves;
};

} // namespace invivo
