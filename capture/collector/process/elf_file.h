// What the collector reads from programs and libraries while they still exist.
#pragma once

#include "capture/image/surroundings.h"

#include <memory>
#include <optional>

namespace llvm::symbolize {
class LLVMSymbolizer;
} // namespace llvm::symbolize

namespace invivo {

struct ElfFile {
  SymbolTable table;
  /// What its segments span, before relocation.
  AddressRange extent;
  bool hasInterpreter = false;
  /// Names that it imports.
  std::vector<std::string> imports;
};

bool mayHaveCoroutines(const ElfFile &file);

std::optional<ElfFile> parseElf(std::string_view bytes);
std::optional<ElfFile> readElf(const std::string &path);

/// Finds source positions in native code.
class NativeSymbolizer {
public:
  NativeSymbolizer();
  ~NativeSymbolizer();

  /// The frames of one address, the innermost inlined one first.
  std::vector<StackFrame> symbolize(const LoadedModule &module,
                                    Address address);
  /// Appends the line table of one of the module's functions.
  void addLines(const LoadedModule &module, const ElfSymbol &function,
                Surroundings &surroundings);

private:
  struct LineTables;

  std::map<std::string, std::unique_ptr<LineTables>> lineTables;
  std::unique_ptr<llvm::symbolize::LLVMSymbolizer> symbolizer;
};

} // namespace invivo
