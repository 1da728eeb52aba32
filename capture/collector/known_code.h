// The source files that invivo-cc has left in a program, and whose each is.
#pragma once

#include "capture/image/library_scope.h"
#include "capture/pass/manifest.h"
#include "typesys/bitcode/program.h"

#include <unordered_map>

namespace invivo {

struct EmbeddedFile : Manifest {
  /// Compressed.
  std::string bitcode;
};

Result<Manifest> parseManifest(std::string_view compressed);

/// The files in a program, library, archive or object.
std::vector<EmbeddedFile> findEmbeddedFiles(std::string_view bytes);

/// Adds a file whose bitcode outlives the program. Returns its index.
std::size_t addSourceFile(Program &program,
                          const std::vector<DefinedFunction> &functions,
                          std::string_view compressedBitcode);

bool canBePoint(const DefinedFunction &function);

class KnownCode {
public:
  /// Returns the file's index in `program`.
  std::size_t add(const Manifest &manifest, std::string compressedBitcode);

  /// Where all files are the host's, everything but `main` counts.
  bool isLibrarys(const DefinedFunction &function) const;
  /// Whether the host's code calls it by name or takes its address.
  bool isUsedByHost(const std::string &linkageName);
  /// Nothing for a function with no bitcode.
  std::optional<bool> isHosts(const std::string &linkageName) const;

  const Result<Signature> &signatureOf(std::size_t file,
                                       const std::string &linkageName);

  Program program;

private:
  std::deque<std::string> bitcode;
  /// By path, until more files come.
  mutable std::map<std::string, bool> libraryFiles;
  HostFiles hostFiles;
  bool hasLibrary = false;
  /// By linkage name. Of static namesakes, one that is the host's.
  std::map<std::string, bool> isInHostFile;
  /// For each name, the files with code of the host's that know it.
  std::unordered_map<std::string, std::set<std::size_t>> mentions;
  /// The names that one of those has been seen to use. Files that were searched
  /// leave `mentions`.
  std::set<std::string> usedByHost;
  std::map<std::pair<std::size_t, std::string>, Result<Signature>> signatures;
};

} // namespace invivo
