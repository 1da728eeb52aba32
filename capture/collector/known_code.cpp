#include "capture/collector/known_code.h"

#include "capture/image/compression.h"

namespace invivo {

Result<Manifest> parseManifest(std::string_view compressed) {
  auto manifest = decompress(compressed).and_then(fromBytes<Manifest>);
  if (!manifest)
    return fail("a table from invivo-cc is damaged ({}); rebuild the program",
                manifest.error().message);
  return manifest;
}

/// Each file leaves a manifest and its bitcode, as zstd frames. Finding those
/// needs no symbols or relocations, so stripped programs and archives work too.
std::vector<EmbeddedFile> findEmbeddedFiles(std::string_view bytes) {
  std::vector<EmbeddedFile> files;
  std::vector<std::string_view> bitcode;
  for (const std::string_view frame : findCompressedParts(bytes)) {
    const std::string content = decompress(frame).value_or("");
    if (content.starts_with("BC\xc0\xde"))
      bitcode.push_back(frame);
    // A record starts with a small count.
    else if (content.find(std::string(6, '\0')) <= 2)
      if (auto manifest = fromBytes<Manifest>(content))
        files.push_back({std::move(*manifest)});
  }
  files.resize(std::min(files.size(), bitcode.size()));
  for (std::size_t i = 0; i < files.size(); ++i)
    files[i].bitcode = bitcode[i];
  return files;
}

std::size_t addSourceFile(Program &program,
                          const std::vector<DefinedFunction> &functions,
                          std::string_view compressedBitcode) {
  std::vector<std::string> global;
  for (const DefinedFunction &function : functions)
    if (!function.isLocal)
      global.push_back(function.linkageName);
  return program.addFile([=] { return decompress(compressedBitcode); }, global);
}

bool canBePoint(const DefinedFunction &function) {
  return function.check != DefinedFunction::Check::None && function.isSystemV;
}

std::size_t KnownCode::add(const Manifest &manifest,
                           std::string compressedBitcode) {
  const std::size_t index =
      addSourceFile(program, manifest.functions,
                    bitcode.emplace_back(std::move(compressedBitcode)));
  hostFiles.add(manifest.functions);
  libraryFiles.clear();
  bool hasHostCode = false;
  for (const DefinedFunction &function : manifest.functions) {
    const bool isHost = hostFiles.contains(function.file);
    isInHostFile[function.linkageName] |= isHost;
    hasHostCode |= isHost;
    hasLibrary |=
        !isHost && !isStandardHeader(function.file) && canBePoint(function);
  }
  if (!hasHostCode)
    return index;
  for (const Binding &row : manifest.rows)
    mentions[row.linkageName].insert(index);
  for (const DefinedFunction &function : manifest.functions)
    mentions[function.linkageName].insert(index);
  return index;
}

bool KnownCode::isLibrarys(const DefinedFunction &function) const {
  const auto [entry, isNew] = libraryFiles.try_emplace(function.file);
  if (isNew)
    entry->second = !isStandardHeader(function.file) &&
                    !(hasLibrary && hostFiles.contains(function.file));
  return entry->second && function.linkageName != "main";
}

std::optional<bool> KnownCode::isHosts(const std::string &linkageName) const {
  const auto found = isInHostFile.find(linkageName);
  if (found == isInHostFile.end())
    return std::nullopt;
  return hasLibrary ? found->second : linkageName == "main";
}

bool KnownCode::isUsedByHost(const std::string &linkageName) {
  for (const std::size_t file : std::exchange(mentions[linkageName], {}))
    if (!usedByHost.contains(linkageName) &&
        std::ranges::any_of(
            program.findUsers(file, linkageName),
            [&](const std::string &user) { return isHosts(user) == true; }))
      usedByHost.insert(linkageName);
  return usedByHost.contains(linkageName);
}

const Result<Signature> &
KnownCode::signatureOf(std::size_t file, const std::string &linkageName) {
  const auto [entry, isNew] = signatures.try_emplace({file, linkageName});
  if (isNew)
    entry->second = program.signatureOf(file, linkageName);
  return entry->second;
}

} // namespace invivo
