#include "jit/linker/resolver.h"

#include <cstring>

namespace invivo {
namespace {

/// An assembler name starts with a mark in IR, but not in an object file.
std::string_view objectName(std::string_view linkageName) {
  return linkageName.substr(linkageName.starts_with('\1') ? 1 : 0);
}

void skip(std::string_view &code, std::string_view instruction) {
  if (code.starts_with(instruction))
    code.remove_prefix(instruction.size());
}

} // namespace

Resolver::Resolver(const Image &image, const Snapshot &snapshot,
                   const std::vector<CompiledFile> &files,
                   const SandboxSymbols &sandbox)
    : image(image), snapshot(snapshot), sandbox(sandbox),
      native(image, snapshot), bindings(files.size()) {
  std::size_t groupCount = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    firstGroups.push_back(groupCount);
    groupCount += files[i].keyGroups.size();
    for (const Binding &binding : snapshot.files[i].bindings)
      bindings[i][objectName(binding.linkageName)] = &binding;
    for (const std::string &name : files[i].versionedImports)
      if (native.hasSeveralVersions(name))
        versioned.emplace(i, name);
    for (const CompiledFile::Export &function : files[i].exports)
      if (const Address entry = nativeEntry(i, function.linkageName);
          entry != 0 && function.isDefinition)
        compiledAt.try_emplace(entry,
                               Target{.file = i, .symbol = &function.symbol});
      else if (function.isDefinition && !isLocal(i, function.linkageName))
        onlyCompiled.try_emplace(function.symbol,
                                 Target{.file = i, .symbol = &function.symbol});
  }
}

bool Resolver::isLocal(std::size_t file, const std::string &linkageName) const {
  const auto &functions =
      image.sourceFiles[snapshot.files[file].source].functions;
  const auto found =
      std::ranges::find(functions, linkageName, &DefinedFunction::linkageName);
  return found == functions.end() || found->isLocal;
}

const Binding *Resolver::bindingOf(std::size_t file,
                                   std::string_view name) const {
  const auto found = bindings[file].find(objectName(name));
  return found == bindings[file].end() ? nullptr : found->second;
}

Address Resolver::nativeEntry(std::size_t file,
                              std::string_view linkageName) const {
  const Binding *binding = bindingOf(file, linkageName);
  if (!binding)
    return 0;
  return binding->ownAddress != 0 ? binding->ownAddress : binding->address;
}

Address Resolver::findByName(std::size_t file, std::string_view name) const {
  const std::uint32_t module = snapshot.files[file].module;
  // What another file of the same library imports under this name.
  for (std::size_t i = 0; i < bindings.size(); ++i)
    if (const Binding *binding = bindingOf(i, name);
        binding && binding->ownAddress == 0 &&
        binding->kind != Binding::Kind::CallTarget &&
        snapshot.files[i].module == module)
      return binding->address;
  if (const Address address = native.exported(name))
    return address;
  for (std::size_t i = 0; i < bindings.size(); ++i)
    if (const Binding *binding = bindingOf(i, name);
        binding && binding->ownAddress != 0 &&
        snapshot.files[i].module == module)
      return binding->address;
  return native.definedIn(snapshot.modules[module], name);
}

/// Skips a PLT entry where its destination is certain. Calling the entry itself
/// is always right, but slower, and hides JIT code behind native code.
Address Resolver::followPlt(Address entry, std::string_view name) const {
  if (compiledAt.contains(entry) || !snapshot.mappingAt(entry))
    return entry;
  const std::string bytes = image.read(snapshot, {entry, entry + 16});
  std::string_view code = bytes;
  skip(code, "\xf3\x0f\x1e\xfa"); // endbr64
  skip(code, "\xf2");             // bnd
  if (!code.starts_with("\xff\x25"))
    return entry;
  std::int32_t distance = 0;
  std::memcpy(&distance, &code[2], sizeof distance);
  const Address target = image.readWord(
      snapshot, entry + (code.data() - bytes.data()) + 6 + distance);
  const std::vector<Address> &exports = native.exports(name);
  if (std::ranges::count(exports, target) > 0)
    return target;
  // Not bound yet: the slot still points back into the PLT.
  const bool isLazy = native.moduleAt(target) == native.moduleAt(entry) &&
                      !compiledAt.contains(target) &&
                      native.describe(target).function.empty();
  return isLazy && exports.size() == 1 ? exports.front() : entry;
}

Resolver::Target Resolver::resolve(std::size_t file,
                                   std::string_view name) const {
  if (name == imports::enteredFiles)
    return {sandbox.byName.at(imports::enteredFiles) + file};
  if (name == imports::enteredGroups)
    return {sandbox.byName.at(imports::enteredGroups) + firstGroups[file]};
  const Address missing = sandbox.byName.at(imports::missingSymbol);
  const bool wantsAddress = name.ends_with(addressSuffix);
  if (wantsAddress)
    name.remove_suffix(addressSuffix.size());
  const Binding *binding = bindingOf(file, name);
  const bool isCallTarget =
      binding && binding->kind == Binding::Kind::CallTarget;
  // Neither its name nor our hook would lead to that version.
  if (binding && versioned.contains({file, std::string(name)}))
    return {binding->address};
  // Code that asks whether LeakSanitizer is there is told so.
  if (name.starts_with("__lsan_") && sandbox.byName.contains(name))
    return {sandbox.byName.find(name)->second};
  if (binding && !isCallTarget &&
      (wantsAddress || binding->kind != Binding::Kind::Function))
    return {binding->address};

  const auto replacement = sandbox.byName.find(name);
  const bool isReplaced = replacement != sandbox.byName.end() && !wantsAddress;
  // The process may have an older function of that name.
  if (const auto compiled = onlyCompiled.find(name);
      !binding && compiled != onlyCompiled.end() &&
      snapshot.files[compiled->second.file].renewal.entries.contains(
          std::string(name)))
    return compiled->second;
  // The compiler's own calls: to the sanitizers, memcpy and the like.
  if (!binding && isReplaced)
    return {replacement->second};
  const Address address =
      followPlt(binding ? binding->address : findByName(file, name), name);
  if (const auto compiled = onlyCompiled.find(name);
      address == 0 && compiled != onlyCompiled.end())
    return compiled->second;
  if (wantsAddress)
    return {address};
  if (const auto compiled = compiledAt.find(address);
      compiled != compiledAt.end())
    return compiled->second;
  if (isReplaced)
    return {replacement->second};
  return {address != 0 ? address : missing};
}

} // namespace invivo
