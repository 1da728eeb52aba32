// Follows the guest's paths.
#pragma once

#include "sandbox/kernel/files/descriptors.h"

namespace invivo::sandbox {

struct PathPlace {
  /// -errno if the way to the last name is broken.
  long error = 0;
  /// Null for a path that ends in no name of its own, such as "..".
  Node *folder = nullptr;
  std::string_view name;
  Node *node = nullptr;
  /// What a path such as /dev/stdout stands for.
  OpenFile *openFile = nullptr;
  /// Without a node: whether the image shows that there was none.
  bool isKnown = true;
  /// As the guest gave it.
  std::string_view path;

  /// 0, or why there is no node.
  long missing() const {
    return !isKnown && !node    ? refuseUnknownPath(path)
           : error != 0 || node ? error
                                : -ENOENT;
  }
};

/// `flags` may have AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH.
PathPlace findPlace(int folder, const char *path, long flags = 0);

/// The same for a path that is not in the guest's memory.
PathPlace findOwnPlace(std::string_view path, bool followsLast);

/// For a path of our own, which is absolute. Null if nothing is there.
Node *findNode(std::string_view path);

/// Writes a folder's absolute path at the end of `room`, and returns that part.
/// Empty if it is deleted or does not fit.
std::string_view pathOf(const Node &folder, std::span<char> room);

} // namespace invivo::sandbox
