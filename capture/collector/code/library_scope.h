// Tells the library from its host. The library's lines are counted and its
// failed assertions are findings; a test is meant to fail on changed input.
#pragma once

#include "capture/image/image.h"

#include <set>

namespace invivo {

/// The C and C++ libraries' inline code is nobody's in particular.
bool isStandardHeader(const std::string &file);

/// The source files that define `main`, lie in a folder of tests or are a test
/// framework's, and whatever is excluded.
class HostCode {
public:
  explicit HostCode(Project project) : project(std::move(project)) {}

  void add(const std::vector<DefinedFunction> &functions);

  bool hasFile(const std::string &file) const;
  bool excludes(const std::string &file, const std::string &linkageName) const;
  bool has(const std::string &file, const std::string &linkageName) const {
    return hasFile(file) || excludes(file, linkageName);
  }
  /// Whether one of the exclusions fits any of these, which have been added.
  bool hasMatchFor(const std::string &pattern,
                   const std::vector<DefinedFunction> &functions) const;

  /// A change holds from the next `add` on.
  Project project;

private:
  struct Kind {
    bool isHosts = false;
    bool isExcluded = false;
  };

  const Kind &kindOf(const std::string &file) const;
  bool isInTestFolder(const Path &file) const;
  bool matchesFile(const std::string &pattern, const Path &file) const;

  std::set<std::string> filesWithMain;
  std::set<std::string> files;
  /// All three are worked out when they are needed, until more files come.
  mutable std::map<std::string, Kind> kinds;
  /// The folder that holds all the files, and all those without `main`.
  mutable Path top;
  mutable Path topWithoutMain;
};

/// With all of its source files.
HostCode hostCodeOf(const Image &image);

/// The warning for a pattern that fits nothing.
std::string idleExclusion(const std::string &pattern);

class LibraryScope {
public:
  LibraryScope(const Image &image, const Snapshot &snapshot);

  bool contains(const std::string &file, const std::string &linkageName) const;

  HostCode host;

private:
  /// If so, files cannot tell the two apart, and the host is just the functions
  /// on the captured stack.
  bool isPointInHostFile = false;
  std::set<std::string> callers;
};

} // namespace invivo
