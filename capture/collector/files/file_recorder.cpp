#include "capture/collector/files/file_recorder.h"

#include "typesys/support/compression.h"
#include "typesys/support/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace invivo {
namespace {

/// Runtimes read these on first use, and some only where the processors cannot
/// be told apart, as in the sandbox.
constexpr std::array machineFiles = {
    "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu/online",
    "/sys/devices/system/cpu/possible", "/etc/localtime"};

constexpr std::array resolverFiles = {
    "/etc/nsswitch.conf", "/etc/host.conf", "/etc/resolv.conf", "/etc/hosts",
    "/etc/gai.conf",      "/etc/services",  "/etc/protocols"};

/// The offset of a folder is the file system's own mark, not a count.
std::uint64_t entriesAfter(const Path &path, std::uint64_t offset) {
  DIR *folder = opendir(path.c_str());
  if (!folder)
    return 0;
  seekdir(folder, static_cast<long>(offset));
  std::uint64_t count = 0;
  while (readdir(folder))
    ++count;
  closedir(folder);
  return count;
}

FileDescriptor openToRead(const Path &path) {
  return FileDescriptor(
      open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

} // namespace

bool isFedFromOutside(const FileStatus &status, int descriptor) {
  return S_ISFIFO(status.mode) || status.isTerminal() ||
         (S_ISSOCK(status.mode) && descriptor == STDIN_FILENO);
}

std::uint32_t FileRecorder::saveBytes(std::string bytes,
                                      const std::string &name) {
  const std::string id = contentId(bytes);
  if (const auto known = contentsById.find(id); known != contentsById.end())
    return known->second;
  if (savedBytes + bytes.size() > limit) {
    overLimit.insert(name);
    return noIndex;
  }
  savedBytes += bytes.size();
  contents.push_back(std::move(bytes));
  return contentsById[id] = contents.size() - 1;
}

std::uint32_t FileRecorder::saveFile(const Path &path,
                                     const std::string &name) {
  const FileDescriptor file = openToRead(path);
  if (auto bytes = readAll(file.get(), path, limit))
    return saveBytes(std::move(*bytes), name);
  if (statusOf(path, true).value_or(FileStatus()).size > limit)
    overLimit.insert(name);
  return noIndex;
}

std::optional<FileStatus> FileRecorder::record(const Trees &trees,
                                               int processId, const Path &path,
                                               Use use) {
  if (trees.empty())
    return std::nullopt;
  const PathWalk walk = walkPath(path, processId);
  std::optional<std::vector<PathStep>> listing;
  std::optional<std::uint32_t> content;
  for (FileTree *tree : trees) {
    for (const PathStep &step : walk.steps)
      tree->add(step);
    if (!walk.found || use == Use::Look)
      continue;
    const FileStatus &status = *walk.found;
    const std::uint32_t node = tree->find(status);
    // Removing one name leaves the content to the others, or to a link's
    // target.
    const bool survives =
        use == Use::Destroy && S_ISREG(status.mode) &&
        (status.links > 1 ||
         S_ISLNK(statusOf(path, false).value_or(status).mode));
    if (node == noIndex)
      continue;
    if (S_ISDIR(status.mode) && tree->settle(node)) {
      if (!listing)
        listing = listFolder(walk.path, status);
      tree->addListing(status, *listing);
    } else if (S_ISREG(status.mode) && (use != Use::Destroy || survives) &&
               tree->settle(node)) {
      if (!content && machineContents.contains(path))
        content = machineContents.at(path);
      if (!content)
        content = saveFile(walk.path, walk.path);
      if (std::ranges::count(machineFiles, path.native()) > 0)
        machineContents[path] = *content;
      tree->saved.nodes[node].content = *content;
    }
  }
  return use == Use::Destroy ? walk.found : std::nullopt;
}

/// Copies what waits in a pipe without taking it.
void FileRecorder::addPipeContent(FileTree &tree, std::uint32_t node,
                                  const Path &path) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return;
  const FileDescriptor copy(ends[0]);
  tee(openToRead(path).get(), FileDescriptor(ends[1]).get(), megabyte,
      SPLICE_F_NONBLOCK);
  tree.saved.nodes[node].content =
      saveBytes(readAll(copy.get(), path, megabyte).value_or(""), "a pipe");
}

void FileRecorder::addDescriptor(FileTree &tree, int processId,
                                 const Descriptor &open) {
  const Path link = fmt::format("/proc/{}/fd/{}", processId, open.number);
  const auto status = statusOf(link, true);
  if (!status)
    return;
  if (open.target.starts_with('/') && status->links > 0)
    record({&tree}, processId, open.target, Use::Look);
  const std::uint32_t node = tree.addNode(*status);
  SavedDescriptor saved{open.number, node, open.number, open.flags,
                        open.offset};
  for (const SavedDescriptor &earlier : tree.saved.descriptors)
    if (earlier.node == node &&
        syscall(SYS_kcmp, processId, processId, KCMP_FILE, earlier.number,
                open.number) == 0)
      saved.original = earlier.original;

  const bool isReadable = (open.flags & O_ACCMODE) != O_WRONLY;
  const bool isLog = !isReadable && (saved.original == STDOUT_FILENO ||
                                     saved.original == STDERR_FILENO);
  if (S_ISDIR(status->mode)) {
    const std::vector<PathStep> listing = listFolder(link, *status);
    tree.addListing(*status, listing);
    saved.offset = listing.size() -
                   std::min(listing.size(), entriesAfter(link, open.offset));
  } else if (spareTrees.contains(&tree) &&
             savedBytes + status->size > limit / 8) {
    tree.settle(node);
  } else if (S_ISREG(status->mode) && !isLog && tree.settle(node)) {
    tree.saved.nodes[node].content = saveFile(link, open.target);
  } else if (S_ISFIFO(status->mode) && isReadable && tree.settle(node)) {
    addPipeContent(tree, node, link);
  }
  tree.saved.descriptors.push_back(saved);
}

bool FileRecorder::areSpare(const Trees &trees) const {
  return std::ranges::all_of(
      trees, [&](const FileTree *tree) { return spareTrees.contains(tree); });
}

void FileRecorder::ration(Trees &trees, std::uint64_t bytes) const {
  if (savedBytes + fedBytes + bytes > limit / 8 && areSpare(trees))
    trees.clear();
}

void FileRecorder::addSnapshot(int processId, const Snapshot &snapshot,
                               Surroundings surroundings, bool isSpare,
                               bool isStart) {
  const std::lock_guard lock(mutex);
  FileTree &tree = allTrees.emplace_back(std::move(surroundings));
  treesByProcess[processId].push_back(&tree);
  if (isSpare)
    spareTrees.insert(&tree);
  if (isStart)
    startsByProcess[processId].push_back(&tree);
  const Path &folder = snapshot.process.workingFolder;
  // Changed input can lead here where the real run did not go.
  const char *temporary = std::getenv("TMPDIR");
  for (const Path &path :
       {folder, Path("/tmp"), folder / (temporary ? temporary : ""),
        Path("/dev/null"), Path("/dev/zero"), Path("/dev/full"),
        Path("/dev/random"), Path("/dev/urandom")})
    record({&tree}, processId, path, Use::Look);
  record({&tree}, processId, "/proc/self/exe", Use::Look);
  for (const char *path : machineFiles)
    record({&tree}, processId, path, Use::Keep);
  // List these folders, so that a name which an input makes up is known not to
  // exist.
  constexpr std::uint64_t largestListing = 32 << 10;
  for (const Path &path : {folder, Path("/")})
    if (!isSpare &&
        statusOf(path, true).value_or(FileStatus()).size <= largestListing)
      record({&tree}, processId, path, Use::Keep);
  tree.saved.workingFolder =
      tree.addNode(statusOf(fmt::format("/proc/{}/cwd", processId), true)
                       .value_or(tree.saved.nodes.front().status));
  for (const Descriptor &descriptor : snapshot.process.descriptors)
    addDescriptor(tree, processId, descriptor);
  if (std::ranges::any_of(snapshot.process.descriptors, [](const auto &open) {
        return S_ISSOCK(open.mode) && open.number > STDERR_FILENO;
      }))
    for (const char *path : resolverFiles)
      record({&tree}, processId, path, Use::Keep);
  // Memory can change these with no system call.
  for (const Mapping &mapping : snapshot.mappings)
    if (mapping.isShared && (mapping.protection & PROT_WRITE) &&
        mapping.path.starts_with('/'))
      record({&tree}, processId, mapping.path, Use::Keep);
}

void FileRecorder::addChild(int parent, int child) {
  const std::lock_guard lock(mutex);
  treesByProcess[child] = startsByProcess[child] = startsByProcess[parent];
}

void FileRecorder::addResolverFiles(int processId) {
  const std::lock_guard lock(mutex);
  for (const char *path : resolverFiles)
    record(treesByProcess[processId], processId, path, Use::Keep);
}

void FileRecorder::dropSnapshot(std::size_t number) {
  const std::lock_guard lock(mutex);
  for (auto &[process, trees] : treesByProcess)
    std::erase(trees, &allTrees.at(number));
}

std::optional<FileStatus> FileRecorder::noteUse(int processId, const Path &path,
                                                Use use) {
  const std::lock_guard lock(mutex);
  if (use == Use::Keep) {
    constexpr std::size_t mostRecent = 16;
    std::vector<Path> &files = recentByProcess[processId].files;
    std::erase(files, path);
    files.push_back(path);
    if (files.size() > mostRecent)
      files.erase(files.begin());
    ration(treesByProcess[processId],
           statusOf(path, true).value_or(FileStatus()).size);
  }
  return record(treesByProcess[processId], processId, path, use);
}

void FileRecorder::noteDestroyed(int processId, const FileStatus &file) {
  const std::lock_guard lock(mutex);
  for (FileTree *tree : treesByProcess[processId])
    tree->settle(tree->find(file));
}

void FileRecorder::noteRead(int processId, const FileStatus &pipe,
                            std::string_view bytes) {
  const std::lock_guard lock(mutex);
  std::string &piped = recentByProcess[processId].piped;
  if (piped.size() > megabyte)
    piped.erase(0, piped.size() - megabyte / 2);
  piped += bytes;
  ration(treesByProcess[processId], bytes.size());
  const std::array<std::uint64_t, 3> key = {
      static_cast<std::uint64_t>(processId), pipe.device, pipe.inode};
  for (FileTree *tree : treesByProcess[processId]) {
    const std::uint32_t node = tree->find(pipe);
    // What the process writes to a pipe itself, a replay writes again.
    const bool isOwn =
        S_ISFIFO(pipe.mode) &&
        std::ranges::any_of(tree->saved.descriptors, [&](const auto &open) {
          return open.node == node && (open.flags & O_ACCMODE) != O_RDONLY;
        });
    if (node != noIndex && !isOwn)
      feeds[key].shares.try_emplace(tree, node, feeds[key].bytes.size());
  }
  const auto found = feeds.find(key);
  if (found == feeds.end() || treesByProcess[processId].empty())
    return;
  Feed &feed = found->second;
  feed.isCut |= savedBytes + fedBytes + bytes.size() > limit;
  feed.hasEnded = bytes.empty() && !feed.isCut;
  if (feed.isCut) {
    overLimit.insert("the end of a pipe");
    return;
  }
  feed.bytes += bytes;
  fedBytes += bytes.size();
}

void FileRecorder::noteEnd(int processId, std::optional<int> status) {
  const std::lock_guard lock(mutex);
  for (FileTree *tree : treesByProcess[processId])
    if (tree->saved.hostStatus <= 0)
      tree->saved.hostStatus = status.value_or(-1);
  treesByProcess.erase(processId);
  recentByProcess.erase(processId);
}

void FileRecorder::noteGap(int processId, const std::string &when) {
  const std::lock_guard lock(mutex);
  mayHaveReadStandardInput = true;
  if (!areSpare(treesByProcess[processId]))
    gaps.insert(when);
}

RecentInput FileRecorder::recentInput(int processId) {
  const std::lock_guard lock(mutex);
  return recentByProcess[processId];
}

void FileRecorder::saveFeed(Feed &feed) {
  const std::uint64_t size = feed.bytes.size();
  const std::uint32_t content = saveBytes(std::move(feed.bytes), "a pipe");
  for (const auto &[tree, share] : feed.shares) {
    SavedNode &node = tree->saved.nodes[share.first];
    // More may have been waiting at the snapshot than was ever read.
    if (content == noIndex ||
        (node.content != noIndex &&
         contents[node.content].size() > size - share.second))
      continue;
    node.content = content;
    node.skipped = share.second;
    node.isComplete = feed.hasEnded;
  }
}

std::vector<std::string> FileRecorder::finish(int hostStatus,
                                              ImageWriter &writer) {
  for (auto &[key, feed] : feeds)
    saveFeed(feed);
  for (const std::string &content : contents)
    writer.addFileContent(content);
  for (std::size_t i = 0; i < allTrees.size(); ++i) {
    Surroundings &saved = allTrees[i].saved;
    if (saved.hostStatus < 0)
      saved.hostStatus = hostStatus;
    writer.setSurroundings(i, std::move(saved));
  }

  std::vector<std::string> warnings;
  if (!overLimit.empty())
    warnings.push_back(fmt::format(
        "left out {}, such as '{}', for the limit of {} MB; reading them will "
        "fail, unless you capture again with a higher --file-limit",
        counted(overLimit.size(), "file"), *overLimit.begin(),
        limit / megabyte));
  for (const std::string &when : gaps)
    warnings.push_back("did not save the files that the host used " + when);
  return warnings;
}

} // namespace invivo
