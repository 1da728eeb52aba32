// Looks up the native code and data of a snapshot by name or by address.
#pragma once

#include "capture/image/image.h"

#include <unordered_map>

namespace invivo {

/// Whether it is invivo's runtime or a library that comes with the compiler or
/// the system, as opposed to the user's code.
bool isSystem(const LoadedModule &module);

/// A frame without a source position.
StackFrame describeBySymbols(const LoadedModule &module,
                             const SymbolTable &table, Address address);

class NativeSymbols {
public:
  /// Both outlive this.
  NativeSymbols(const Image &image, const Snapshot &snapshot);

  /// Every module's export of that name, in the loader's search order.
  const std::vector<Address> &exports(std::string_view name) const;
  /// The first of those, or 0.
  Address exported(std::string_view name) const;
  /// One module's symbol, exported or not, or 0.
  Address definedIn(const LoadedModule &module, std::string_view name) const;

  bool hasSeveralVersions(std::string_view name) const;
  const LoadedModule *moduleAt(Address address) const;
  StackFrame describe(Address address) const;

private:
  Address addressOf(const LoadedModule &module, const ElfSymbol &symbol) const;

  const Image &image;
  const Snapshot &snapshot;
  std::unordered_map<std::string_view, std::vector<Address>> byName;
};

} // namespace invivo
