#include "tools/engine/planning/exposure.h"

#include "capture/collector/code/function_names.h"
#include "typesys/support/names.h"

namespace invivo {

Interface::Interface(const Image &image, const Snapshot &snapshot, Notes notes)
    : notesOf(std::move(notes)) {
  const LibraryScope library(image, snapshot);
  isOfServer = std::ranges::any_of(image.snapshots, [&](const Snapshot &other) {
    return !other.modules.empty() &&
           other.modules.front().path == snapshot.modules.front().path &&
           isServer(image.surroundingsOf(other).activity);
  });
  for (const LoadedFile &file : snapshot.files) {
    const SourceFile &source = image.sourceFiles[file.source];
    if (library.host.hasFile(source.path))
      for (const Inclusion &inclusion : notesOf(file.source).inclusions)
        if (!library.host.hasFile(inclusion.header) &&
            !isStandardHeader(inclusion.header))
          hostsHeaders.insert(Path(inclusion.header).filename());
    const auto [names, isNew] = exports.try_emplace(file.module);
    if (isNew)
      for (const ElfSymbol &symbol :
           image.symbolTables[snapshot.modules[file.module].symbols].symbols)
        if (symbol.isExported)
          names->second.insert(symbol.name);
    for (const DefinedFunction &function : source.functions)
      if (!function.isLocal && function.file == source.path &&
          !isExported(file, function.linkageName))
        selective.insert(file.module);
  }
}

Declaration Interface::declarationOf(const LoadedFile &file,
                                     const DefinedFunction &function) const {
  const auto &all = notesOf(file.source).declarations;
  const auto found = all.find(function.linkageName);
  return found == all.end() ? Declaration() : found->second;
}

bool Interface::isServersOwn(const LoadedFile &file,
                             const DefinedFunction &function) const {
  return isOfServer && file.module == 0 &&
         std::ranges::count(Path(declarationOf(file, function).header),
                            "include") == 0;
}

bool Interface::isInHeader(const LoadedFile &file,
                           const DefinedFunction &function) const {
  // Objects of an earlier release have no notes, and get the benefit.
  return notesOf(file.source).options.empty() ||
         !declarationOf(file, function).header.empty();
}

Exposure Interface::exposureOf(const LoadedFile &file,
                               const DefinedFunction &function) const {
  const Declaration declared = declarationOf(file, function);
  const Path header = declared.header;
  const bool isDefinedInHeader = function.file == declared.header;
  if ((!isDefinedInHeader &&
       (function.isLocal || !isExported(file, function.linkageName))) ||
      isServersOwn(file, function) ||
      suggests(qualifiedName(function.linkageName), Meaning::Private) ||
      suggests((header.parent_path().filename() / header.stem()).native(),
               Meaning::Private))
    return Exposure::Private;
  // Nobody deprecates what was never offered.
  if (!header.empty() &&
      (hostsHeaders.contains(header.filename()) || declared.isDeprecated ||
       std::ranges::count(header, "include") > 0))
    return Exposure::Public;
  if (!header.empty() && !isDefinedInHeader && selective.contains(file.module))
    return Exposure::Exported;
  return declared.isHidden ? Exposure::Private : Exposure::Unknown;
}

} // namespace invivo
