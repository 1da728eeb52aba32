// Decides what each name that a compiled file imports stands for. Names repeat
// across files and libraries, so it goes by the address that the native file
// used, and by name only where that file no longer refers to it.
#pragma once

#include "capture/image/queries/native_symbols.h"
#include "jit/code/compiled_file.h"

#include <optional>

namespace invivo {

class Resolver {
public:
  /// A compiled file's export, or else a fixed address.
  struct Target {
    Address address = 0;
    std::size_t file = 0;
    const std::string *symbol = nullptr;
  };

  /// All outlive this.
  Resolver(const Image &image, const Snapshot &snapshot,
           const std::vector<CompiledFile> &files,
           const SandboxSymbols &sandbox);

  Target resolve(std::size_t file, std::string_view name) const;

  /// Where the native code of an exported function starts, or 0.
  Address nativeEntry(std::size_t file, std::string_view linkageName) const;

private:
  bool isLocal(std::size_t file, const std::string &linkageName) const;
  const Binding *bindingOf(std::size_t file, std::string_view name) const;
  Address findByName(std::size_t file, std::string_view name) const;
  Address followPlt(Address entry, std::string_view name) const;

  const Image &image;
  const Snapshot &snapshot;
  const SandboxSymbols &sandbox;
  NativeSymbols native;
  std::vector<std::unordered_map<std::string_view, const Binding *>> bindings;
  std::unordered_map<Address, Target> compiledAt;
  /// Exports that the linker dropped from the native code.
  std::unordered_map<std::string_view, Target> onlyCompiled;
  /// By file, the imports of a version that may not be the default.
  std::set<std::pair<std::size_t, std::string>> versioned;
  /// For each file, the index of its first KeyGroup.
  std::vector<std::size_t> firstGroups;
};

} // namespace invivo
