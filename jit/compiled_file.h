// One source file as relocatable machine code. It holds no address, so it
// serves every snapshot in which the file's names are bound in the same way.
#pragma once

#include "jit/linked_code.h"

#include <string_view>

namespace invivo {

enum class Flavour : std::uint8_t {
  /// Optimised, with libFuzzer's counters.
  Fuzzing,
  /// The same, metered for executions that go on past the point's return.
  MeteredFuzzing,
  /// Quick to compile, metered, and with a flag for each block of the
  /// unoptimised code.
  Lines,
};

/// Imported for a function's address. The bare name is only ever called.
inline constexpr std::string_view addressSuffix = ".invivo.address";
inline constexpr const char *countersSymbol = "invivo.counters";
inline constexpr const char *nullArgumentsSymbol = "invivo.null_arguments";

/// Some argument pointed into a fuzzed buffer.
inline constexpr std::uint8_t gotFuzzedBuffer = 0x80;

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
  /// A block's id is its function and its position there, in the unoptimised
  /// bitcode.
  struct FunctionLines {
    std::string linkageName;
    std::string file;
    std::vector<std::vector<std::uint32_t>> linesOfBlocks;
  };

  std::string object;
  std::vector<Export> exports;
  std::vector<Global> globals;
  std::uint64_t counterCount = 0;
  /// For Flavour::Lines, in the order of the counters.
  std::vector<FunctionLines> lines;
  /// In metered code each of these functions has a byte about its last call: a
  /// bit for each pointer argument that was null, and gotFuzzedBuffer.
  std::vector<std::string> withNullArguments;
};

} // namespace invivo
