// One snapshot's view of the file system, filled in as its process goes on.
//
// The collector hears of each call before it runs, so the first sight of a name
// or a file after the snapshot shows it as it was at the snapshot. Later sights
// change nothing.
#pragma once

#include "capture/image/surroundings.h"
#include "typesys/support/files.h"

#include <optional>
#include <set>

namespace invivo {

/// Nothing if there is no such file.
std::optional<FileStatus> statusOf(const Path &path, bool followsLink);

/// One name that the system looks up on the way along a path.
struct PathStep {
  FileStatus folder;
  std::string name;
  std::optional<FileStatus> found;
  std::string linkTarget;
};

struct PathWalk {
  std::vector<PathStep> steps;
  /// Where it ends, with no link in it, and what is there if anything.
  Path path;
  std::optional<FileStatus> found;
};

/// Follows an absolute path as the process with that id would.
PathWalk walkPath(const Path &path, int processId);

/// Without following them, in the system's order.
std::vector<PathStep> listFolder(const Path &path, const FileStatus &status);

class FileTree {
public:
  explicit FileTree(Surroundings saved);

  void add(const PathStep &step);
  void addListing(const FileStatus &folder, const std::vector<PathStep> &steps);
  /// The file's node, which is made if it has none.
  std::uint32_t addNode(const FileStatus &status);
  /// noIndex for a file that is newer than the snapshot.
  std::uint32_t find(const FileStatus &status) const;

  /// True once for each node. After that its content is saved or has changed.
  bool settle(std::uint32_t node) { return settled.insert(node).second; }

  Surroundings saved;

private:
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> byInode;
  std::set<std::pair<std::uint32_t, std::string>> seenNames;
  std::set<std::uint32_t> settled;
};

} // namespace invivo
