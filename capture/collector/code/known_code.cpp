#include "capture/collector/code/known_code.h"

namespace invivo {

Result<Manifest> parseManifest(std::string_view compressed) {
  auto manifest = decompress(compressed).and_then(fromBytes<Manifest>);
  if (!manifest)
    return fail("a table from invivo-cc is damaged ({}); rebuild the program",
                manifest.error().message);
  return manifest;
}

std::size_t addSourceFile(Program &program,
                          const std::vector<DefinedFunction> &functions,
                          std::string_view compressedBitcode) {
  std::vector<std::string> global;
  for (const DefinedFunction &function : functions)
    if (!function.isLocal)
      global.push_back(function.linkageName);
  return program.addFile(compressedBitcode, global);
}

bool canBePoint(const DefinedFunction &function) {
  return function.check != DefinedFunction::Check::None && function.isSystemV;
}

std::size_t KnownCode::add(const Manifest &manifest,
                           std::string compressedBitcode) {
  manifests.push_back(manifest);
  std::error_code ignored;
  for (Path folder = Path(manifest.sourcePath).parent_path();
       folder.is_absolute() && folder.has_relative_path();
       folder = folder.parent_path())
    if (exists(folder / ".git", ignored)) {
      host.project.checkouts.insert(folder);
      // A submodule is part of the checkout around it.
      if (is_directory(folder / ".git", ignored))
        break;
    }
  host.add(manifest.functions);
  return addSourceFile(program, manifest.functions,
                       bitcode.emplace_back(std::move(compressedBitcode)));
}

/// Aliases and indirect functions have rows but no bodies, so only files with
/// such a row need to be parsed.
void KnownCode::addOtherNames(std::size_t file) {
  if (std::ranges::any_of(manifests[file].rows, [&](const Binding &row) {
        return row.kind == Binding::Kind::Function &&
               !isInHostFile.contains(row.linkageName);
      }))
    otherNames.merge(program.findOtherNames(file));
}

void KnownCode::addHostsFile(std::size_t file) {
  const Manifest &manifest = manifests[file];
  for (const DefinedFunction &function : manifest.functions)
    mentions[function.linkageName].insert(file);
  for (const Binding &row : manifest.rows)
    if (mentions[row.linkageName].insert(file).second &&
        host.hasFile(manifest.sourcePath))
      hostsImports.insert(row.linkageName);
}

void KnownCode::settle() {
  if (settledCount == manifests.size())
    return;
  host.project.frameworks.clear();
  host.add({});
  host.project.frameworks = frameworks.find(manifests, host, program);
  host.add({});
  isInHostFile.clear();
  hasLibrary = false;
  for (std::size_t file = 0; file < manifests.size(); ++file)
    for (const DefinedFunction &function : manifests[file].functions) {
      if (isStandardHeader(function.file)) {
        isInHostFile.try_emplace(function.linkageName, false);
        continue;
      }
      const bool isHost = host.has(function.file, function.linkageName);
      isInHostFile[function.linkageName] |= isHost;
      hasLibrary |= !isHost && canBePoint(function);
      if (isHost && hostsFiles.insert(file).second)
        addHostsFile(file);
    }
  for (; settledCount < manifests.size(); ++settledCount)
    addOtherNames(settledCount);
}

bool KnownCode::isLibrarys(const DefinedFunction &function) {
  settle();
  return !isStandardHeader(function.file) && function.linkageName != "main" &&
         !host.excludes(function.file, function.linkageName) &&
         !(hasLibrary && host.hasFile(function.file));
}

std::optional<bool> KnownCode::isHosts(const std::string &linkageName) {
  settle();
  auto found = isInHostFile.find(linkageName);
  // A frame may go by an alias, as a constructor's does.
  for (auto other = otherNames.begin();
       found == isInHostFile.end() && other != otherNames.end(); ++other)
    if (other->second == linkageName)
      found = isInHostFile.find(other->first);
  if (found == isInHostFile.end())
    return std::nullopt;
  return hasLibrary ? found->second : linkageName == "main";
}

std::vector<std::string> KnownCode::namesOf(const std::string &linkageName) {
  settle();
  std::vector<std::string> names = {linkageName};
  for (auto [other, end] = otherNames.equal_range(linkageName); other != end;
       ++other)
    names.push_back(other->second);
  return names;
}

bool KnownCode::isUsedByHost(const std::string &linkageName) {
  return std::ranges::any_of(
      namesOf(linkageName), [&](const std::string &name) {
        for (const std::size_t file : std::exchange(mentions[name], {}))
          if (!usedByHost.contains(name) &&
              std::ranges::any_of(program.findUsers(file, name),
                                  [&](const std::string &user) {
                                    return isHosts(user) == true;
                                  }))
            usedByHost.insert(name);
        return usedByHost.contains(name);
      });
}

bool KnownCode::isImportedByHost(const std::string &linkageName) {
  settle();
  return hostsImports.contains(linkageName);
}

const Project &KnownCode::project() {
  settle();
  return host.project;
}

std::vector<std::string> KnownCode::findIdleExclusions() {
  std::vector<std::string> idle = host.project.excluded;
  for (const Manifest &manifest : manifests)
    std::erase_if(idle, [&](const std::string &pattern) {
      return host.hasMatchFor(pattern, manifest.functions);
    });
  return idle;
}

const Result<Signature> &
KnownCode::signatureOf(std::size_t file, const std::string &linkageName) {
  const auto [entry, isNew] = signatures.try_emplace({file, linkageName});
  if (isNew)
    entry->second = program.signatureOf(file, linkageName);
  return entry->second;
}

} // namespace invivo
