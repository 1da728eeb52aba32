#include "capture/collector/files/file_tree.h"

#include <dirent.h>
#include <sys/stat.h>

#include <deque>
#include <memory>

namespace invivo {
namespace {

PathStep lookUp(const Path &folder, const FileStatus &status,
                const std::string &name) {
  PathStep step{status, name, statusOf(folder / name, false)};
  std::error_code ignored;
  if (step.found && S_ISLNK(step.found->mode))
    step.linkTarget = std::filesystem::read_symlink(folder / name, ignored);
  return step;
}

} // namespace

std::optional<FileStatus> statusOf(const Path &path, bool followsLink) {
  struct stat status{};
  if ((followsLink ? stat : lstat)(path.c_str(), &status) != 0)
    return std::nullopt;
  return FileStatus{status.st_dev,
                    status.st_ino,
                    status.st_mode,
                    static_cast<std::uint32_t>(status.st_nlink),
                    status.st_uid,
                    status.st_gid,
                    status.st_rdev,
                    static_cast<std::uint64_t>(status.st_size),
                    static_cast<std::uint64_t>(status.st_blksize),
                    status.st_mtim.tv_sec,
                    status.st_mtim.tv_nsec};
}

PathWalk walkPath(const Path &path, int processId) {
  PathWalk walk;
  std::deque<Path> names(path.begin(), path.end());
  for (unsigned linksLeft = 40; !names.empty() && linksLeft > 0;) {
    const Path name = std::move(names.front());
    names.pop_front();
    if (name == "/" || name == "..") {
      walk.path = name == "/" ? name : walk.path.parent_path();
      walk.found = statusOf(walk.path, true);
    } else if (!walk.found || !S_ISDIR(walk.found->mode)) {
      walk.found.reset();
      break;
    } else if (!name.empty() && name != ".") {
      PathStep &step =
          walk.steps.emplace_back(lookUp(walk.path, *walk.found, name));
      if (walk.path == "/proc" && (name == "self" || name == "thread-self"))
        step.linkTarget = std::to_string(processId);
      if (const Path target = step.linkTarget; !target.empty()) {
        names.insert(names.begin(), target.begin(), target.end());
        --linksLeft;
      } else {
        walk.path /= name;
        walk.found = step.found;
      }
    }
  }
  return walk;
}

std::vector<PathStep> listFolder(const Path &path, const FileStatus &status) {
  std::vector<PathStep> steps;
  const std::unique_ptr<DIR, int (*)(DIR *)> folder(opendir(path.c_str()),
                                                    closedir);
  while (const dirent *entry = folder ? readdir(folder.get()) : nullptr) {
    const std::string name = entry->d_name;
    steps.push_back(name == "." || name == ".." ? PathStep{status, name}
                                                : lookUp(path, status, name));
  }
  return steps;
}

FileTree::FileTree(Surroundings saved) : saved(std::move(saved)) {
  addNode(statusOf("/", true).value_or(FileStatus{.mode = S_IFDIR | 0755}));
}

std::uint32_t FileTree::find(const FileStatus &status) const {
  const auto found = byInode.find({status.device, status.inode});
  // The number of a deleted file is soon given to a new one.
  return found == byInode.end() ||
                 ((saved.nodes[found->second].status.mode ^ status.mode) &
                  S_IFMT) != 0
             ? noIndex
             : found->second;
}

std::uint32_t FileTree::addNode(const FileStatus &status) {
  if (const std::uint32_t known = find(status); known != noIndex)
    return known;
  saved.nodes.push_back({status});
  return byInode[{status.device, status.inode}] = saved.nodes.size() - 1;
}

void FileTree::add(const PathStep &step) {
  const std::uint32_t folder = find(step.folder);
  if (folder == noIndex || saved.nodes[folder].isComplete ||
      !seenNames.emplace(folder, step.name).second)
    return;
  const std::uint32_t node = step.found ? addNode(*step.found) : noIndex;
  if (node != noIndex)
    saved.nodes[node].linkTarget = step.linkTarget;
  saved.nodes[folder].entries.push_back({step.name, node});
}

void FileTree::addListing(const FileStatus &folder,
                          const std::vector<PathStep> &steps) {
  const std::uint32_t index = find(folder);
  if (index == noIndex || steps.empty() || saved.nodes[index].isComplete)
    return;
  std::map<std::string, std::size_t> order;
  for (const PathStep &step : steps) {
    add(step);
    order.emplace(step.name, order.size());
  }
  SavedNode &node = saved.nodes[index];
  node.isComplete = true;
  // Names that have gone since the snapshot come last.
  std::ranges::sort(node.entries, {}, [&](const SavedEntry &entry) {
    const auto found = order.find(entry.name);
    return std::pair(found == order.end() ? order.size() : found->second,
                     entry.name);
  });
}

} // namespace invivo
