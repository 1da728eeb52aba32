// A unified diff, as `git diff` or `diff -u` writes it.
#pragma once

#include "typesys/support/files.h"

#include <map>
#include <set>
#include <vector>

namespace invivo {

struct ChangedFile {
  /// As the diff has them, with any prefix.
  std::string oldPath;
  std::string newPath;
  /// In the new file: those added, and those on either side of a deletion.
  std::set<std::uint32_t> lines;
  /// What the diff shows of the new file, by line.
  std::map<std::uint32_t, std::string> text;
};

struct Diff {
  /// For messages.
  std::string name;
  /// Without those that are deleted, or only renamed.
  std::vector<ChangedFile> files;
};

Result<Diff> readDiff(const Path &path);

} // namespace invivo
