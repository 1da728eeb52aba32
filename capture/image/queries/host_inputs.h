// What a process may have taken as its input, as opposed to the files of the
// system that it runs on.
#pragma once

#include "capture/image/surroundings.h"
#include "typesys/support/files.h"

namespace invivo {

struct HostInput {
  /// Absolute. A descriptor that the process starts with is under /dev/fd.
  std::string path;
  std::uint32_t node = 0;
  /// It is such a descriptor, or the command names it or a folder above it.
  bool isGiven = false;
};

/// For the start of a process. The given ones come first.
std::vector<HostInput> findHostInputs(const Surroundings &saved,
                                      const ProcessState &process);

/// Of the saved files and folders that have one, by node.
std::map<std::uint32_t, Path> findPaths(const Surroundings &saved);

/// Where a path starts in an argument such as --output=/a or -o/a.
std::size_t startOfPath(const std::string &word);

bool isUnder(const Path &path, const Path &folder);

} // namespace invivo
