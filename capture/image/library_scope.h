// Tells the library from its host. The library's lines are counted and its
// failed assertions are findings; a test is meant to fail on changed input.
#pragma once

#include "capture/image/image.h"

#include <set>

namespace invivo {

/// The C and C++ libraries' inline code is nobody's in particular.
bool isStandardHeader(const std::string &file);

/// The source files that define `main` or lie in a folder of tests.
class HostFiles {
public:
  void add(const std::vector<DefinedFunction> &functions);
  bool contains(const std::string &file) const;

private:
  std::set<std::string> filesWithMain;
};

class LibraryScope {
public:
  LibraryScope(const Image &image, const Snapshot &snapshot);

  bool contains(const std::string &file, const std::string &linkageName) const;

private:
  HostFiles hostFiles;
  /// If so, files cannot tell the two apart, and the host is just the functions
  /// on the captured stack.
  bool isPointInHostFile = false;
  std::set<std::string> callers;
};

} // namespace invivo
