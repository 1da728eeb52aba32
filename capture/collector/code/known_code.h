// The source files that invivo-cc has left in a program, and whose each is.
#pragma once

#include "capture/collector/code/library_scope.h"
#include "capture/collector/code/test_frameworks.h"
#include "capture/objects/manifest.h"
#include "typesys/bitcode/program.h"

#include <unordered_map>

namespace invivo {

Result<Manifest> parseManifest(std::string_view compressed);

/// Adds a file whose bitcode outlives the program. Returns its index.
std::size_t addSourceFile(Program &program,
                          const std::vector<DefinedFunction> &functions,
                          std::string_view compressedBitcode);

bool canBePoint(const DefinedFunction &function);

class KnownCode {
public:
  /// Only its working folder and exclusions count.
  explicit KnownCode(Project project = {}) : host(std::move(project)) {}

  /// Returns the file's index in `program`.
  std::size_t add(const Manifest &manifest, std::string compressedBitcode);

  /// Where all files are the host's, everything but `main` counts.
  bool isLibrarys(const DefinedFunction &function);
  /// Whether any of the code is not the host's.
  bool includesLibrary() {
    settle();
    return hasLibrary;
  }
  /// Whether the host's code calls it by name or takes its address.
  bool isUsedByHost(const std::string &linkageName);
  /// Nothing for a function with no bitcode.
  std::optional<bool> isHosts(const std::string &linkageName);
  /// Whether a file of the host's imports it, if only for inline code of the
  /// library's.
  bool isImportedByHost(const std::string &linkageName);
  /// Its own, and those of the aliases and indirect functions that lead to it.
  std::vector<std::string> namesOf(const std::string &linkageName);

  /// With the checkouts and the test frameworks.
  const Project &project();
  /// The exclusions that fit nothing.
  std::vector<std::string> findIdleExclusions();

  const Result<Signature> &signatureOf(std::size_t file,
                                       const std::string &linkageName);

  Program program;

private:
  void settle();
  void addOtherNames(std::size_t file);
  void addHostsFile(std::size_t file);

  std::deque<std::string> bitcode;
  std::deque<Manifest> manifests;
  /// How many files the members below account for. A later file can change
  /// whether an earlier one is the host's.
  std::size_t settledCount = 0;
  HostCode host;
  TestFrameworks frameworks;
  bool hasLibrary = false;
  /// By linkage name. Of static namesakes, one that is the host's.
  std::unordered_map<std::string, bool> isInHostFile;
  std::multimap<std::string, std::string> otherNames;
  /// The files with code of the host's.
  std::set<std::size_t> hostsFiles;
  std::set<std::string> hostsImports;
  /// For each name, the files with code of the host's that know it.
  std::unordered_map<std::string, std::set<std::size_t>> mentions;
  /// The names that one of those has been seen to use. Files that were searched
  /// leave `mentions`.
  std::set<std::string> usedByHost;
  std::map<std::pair<std::size_t, std::string>, Result<Signature>> signatures;
};

} // namespace invivo
