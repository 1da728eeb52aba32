// The bitcode of a program's source files. A file is parsed when it is first
// needed, and a function when it is first looked at.
#pragma once

#include "typesys/support/result.h"
#include "typesys/types/condition.h"
#include "typesys/types/profile.h"

#include <functional>
#include <map>
#include <set>

namespace invivo {

class Program {
public:
  Program();
  ~Program();
  Program(Program &&other) noexcept;

  /// Calls from other files to `globalFunctions` are followed into this one.
  /// Its bitcode is unoptimised, has debug info, and outlives this. Returns its
  /// index.
  std::size_t addFile(std::string_view compressedBitcode,
                      const std::vector<std::string> &globalFunctions);

  const SourceNotes &notesOf(std::size_t file);
  Result<Signature> signatureOf(std::size_t file, const std::string &function);

  /// With its signature.
  Result<Profile> profileOf(std::size_t file, const std::string &function);

  /// This reads all of the file's functions.
  FileUses usesIn(std::size_t file);

  /// The loads, stores and calls of memcpy or its like in the function and in
  /// all that it can reach. Each function counts once, so recursion is no harm.
  std::uint64_t countMemoryOperations(std::size_t file,
                                      const std::string &function);

  /// Its own name, and those of all functions that it can reach.
  std::vector<std::string> findReached(std::size_t file,
                                       const std::string &function);

  /// What decides whether the branch on that line goes to the line `target`.
  Condition conditionAt(std::size_t file, const std::string &function,
                        std::uint32_t line, std::uint32_t target);

  /// Whether it, or any function that it can reach, has one of the names.
  bool reachesAny(std::size_t file, const std::string &function,
                  const std::set<std::string> &names);

  /// Whether it, or a function within a few calls of it, uses a function or
  /// variable with one of the names.
  bool soonUsesAny(std::size_t file, const std::string &function,
                   const std::set<std::string> &names);

  /// The variables and constants that it, or a function of the same file that
  /// it calls, uses by name.
  std::set<std::string> findVariables(std::size_t file,
                                      const std::string &function);

  /// The aliases and indirect functions that lead to each of the file's
  /// functions.
  std::multimap<std::string, std::string> findOtherNames(std::size_t file);

  struct CallSite {
    std::string callee;
    std::uint32_t line = 0;
    /// Its arguments include __LINE__, and __FILE__.
    bool passesLine = false;
    bool passesFile = false;
  };
  /// The direct ones.
  std::vector<CallSite> listCalls(std::size_t file,
                                  const std::string &function);

  /// Whether a shared library would export it, and a class allow its use.
  bool isVisible(std::size_t file, const std::string &function);

  /// The file's functions that call `callee` or take its address.
  std::vector<std::string> findUsers(std::size_t file,
                                     const std::string &callee);

private:
  class Files;
  std::unique_ptr<Files> files;
};

} // namespace invivo
