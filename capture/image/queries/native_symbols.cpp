#include "capture/image/queries/native_symbols.h"

namespace invivo {

bool isSystem(const LoadedModule &module) {
  const std::string name = Path(module.path).filename();
  return module.role != LoadedModule::Role::Ordinary ||
         std::ranges::any_of(
             std::array{"libc.so", "libc-2.", "libm.so", "libpthread", "ld-",
                        "libgcc_s", "libstdc++", "libc++", "libunwind"},
             [&](const char *start) { return name.starts_with(start); });
}

StackFrame describeBySymbols(const LoadedModule &module,
                             const SymbolTable &table, Address address) {
  StackFrame frame{.address = address,
                   .module = module.path,
                   .moduleOffset = address - module.base};
  for (const ElfSymbol &symbol : table.symbols)
    // Of several names for one place, the shortest is the familiar one.
    if (frame.moduleOffset - symbol.offset < symbol.size &&
        (frame.function.empty() || symbol.name.size() < frame.function.size()))
      frame.function = symbol.name;
  return frame;
}

NativeSymbols::NativeSymbols(const Image &image, const Snapshot &snapshot)
    : image(image), snapshot(snapshot) {
  for (const LoadedModule &module : snapshot.modules)
    if (module.role != LoadedModule::Role::Vdso)
      for (const ElfSymbol &symbol : image.symbolTables[module.symbols].symbols)
        if (symbol.isExported)
          byName[symbol.name].push_back(addressOf(module, symbol));
}

Address NativeSymbols::addressOf(const LoadedModule &module,
                                 const ElfSymbol &symbol) const {
  const Address address = module.base + symbol.offset;
  if (!symbol.isIndirect)
    return address;
  const auto found = snapshot.resolved.find(address);
  return found == snapshot.resolved.end() ? 0 : found->second;
}

const std::vector<Address> &
NativeSymbols::exports(std::string_view name) const {
  static const std::vector<Address> none;
  const auto found = byName.find(name);
  return found == byName.end() ? none : found->second;
}

Address NativeSymbols::exported(std::string_view name) const {
  const std::vector<Address> &all = exports(name);
  return all.empty() ? 0 : all.front();
}

Address NativeSymbols::definedIn(const LoadedModule &module,
                                 std::string_view name) const {
  const auto &symbols = image.symbolTables[module.symbols].symbols;
  const auto found = std::ranges::find(symbols, name, &ElfSymbol::name);
  return found == symbols.end() ? 0 : addressOf(module, *found);
}

bool NativeSymbols::hasSeveralVersions(std::string_view name) const {
  const Address chosen = exported(name);
  return chosen != 0 &&
         std::ranges::any_of(snapshot.modules, [&](const LoadedModule &module) {
           return std::ranges::any_of(
               image.symbolTables[module.symbols].symbols,
               [&](const ElfSymbol &symbol) {
                 return symbol.name == name && module.range.contains(chosen) &&
                        addressOf(module, symbol) != chosen;
               });
         });
}

const LoadedModule *NativeSymbols::moduleAt(Address address) const {
  const auto found =
      std::ranges::find_if(snapshot.modules, [&](const LoadedModule &module) {
        return module.range.contains(address);
      });
  return found == snapshot.modules.end() ? nullptr : &*found;
}

StackFrame NativeSymbols::describe(Address address) const {
  const LoadedModule *module = moduleAt(address);
  return module ? describeBySymbols(
                      *module, image.symbolTables[module->symbols], address)
                : StackFrame{.address = address};
}

} // namespace invivo
