// Tells the library from its host. The library's lines are counted and its
// failed assertions are findings; a test is meant to fail on changed input.
#pragma once

#include "capture/image/image.h"

#include <set>

namespace invivo::worker {

/// The C and C++ libraries' inline code is nobody's in particular.
bool isStandardHeader(const std::string &file);

class LibraryScope {
public:
  LibraryScope(const Image &image, const Snapshot &snapshot);

  bool contains(const std::string &file, const std::string &linkageName) const;

private:
  bool isHostFile(const std::string &file) const;

  std::set<std::string> filesWithMain;
  /// If so, files cannot tell the two apart, and the host is just the functions
  /// on the captured stack.
  bool isPointInHostFile = false;
  std::set<std::string> callers;
};

} // namespace invivo::worker
