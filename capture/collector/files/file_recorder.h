// Saves the files of each snapshot: those that are open, and those that its
// process uses later. Safe on several threads.
#pragma once

#include "capture/collector/files/file_tree.h"
#include "capture/collector/files/watched_calls.h"
#include "capture/image/image_writer.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace invivo {

/// Whether what is read from it can only be saved as it is read. Sockets are
/// the network, unless one is standard input.
bool isFedFromOutside(const FileStatus &status, int descriptor);

/// What a process has lately had from outside, the newest last.
struct RecentInput {
  std::vector<Path> files;
  std::string piped;
  std::string received;
};

class FileRecorder {
public:
  using Use = WatchedCall::Use;

  /// `limit` is on the content of all files together.
  explicit FileRecorder(std::uint64_t limit) : limit(limit) {}

  /// For each of the image's snapshots in turn, while its process waits.
  /// A process's start is spare, unless it was named: it may not take the room
  /// that calls need.
  void addSnapshot(int processId, const Snapshot &snapshot,
                   Surroundings surroundings, bool isSpare, bool isStart);

  /// What the child uses is saved for the parent's starts too, as a run from
  /// there may go on in it.
  void addChild(int parent, int child);
  /// A peer can have a name looked up that the real run did not.
  void addResolverFiles(int processId);

  /// Nothing more is saved for it.
  void dropSnapshot(std::size_t number);

  /// The process is about to use an absolute path. For Use::Destroy, returns
  /// the file that is there.
  std::optional<FileStatus> noteUse(int processId, const Path &path, Use use);
  void noteDestroyed(int processId, const FileStatus &file);
  /// No bytes mean the end.
  void noteRead(int processId, const FileStatus &pipe, std::string_view bytes);
  /// Set once a process reads it, or goes unwatched.
  std::atomic<bool> mayHaveReadStandardInput = false;
  /// Its later calls are not seen.
  void noteEnd(int processId, std::optional<int> status);
  /// To follow "files that the host used".
  void noteGap(int processId, const std::string &when);

  RecentInput recentInput(int processId);

  /// Returns warnings.
  std::vector<std::string> finish(int hostStatus, ImageWriter &writer);

private:
  using Trees = std::vector<FileTree *>;

  /// What one process has read from a pipe since its first snapshot.
  struct Feed {
    std::string bytes;
    bool hasEnded = false;
    bool isCut = false;
    /// For each snapshot, the pipe's node and where its share begins.
    std::map<FileTree *, std::pair<std::uint32_t, std::uint64_t>> shares;
  };

  /// Gives up a process's spare snapshots if it has no others, and so many more
  /// bytes would be too much for them.
  void ration(Trees &trees, std::uint64_t bytes) const;
  bool areSpare(const Trees &trees) const;
  void saveFeed(Feed &feed);
  std::optional<FileStatus> record(const Trees &trees, int processId,
                                   const Path &path, Use use);
  void addDescriptor(FileTree &tree, int processId, const Descriptor &open);
  void addPipeContent(FileTree &tree, std::uint32_t node, const Path &path);
  std::uint32_t saveFile(const Path &path, const std::string &name);
  std::uint32_t saveBytes(std::string bytes, const std::string &name);

  std::uint64_t limit;
  std::mutex mutex;
  std::deque<FileTree> allTrees;
  std::set<const FileTree *> spareTrees;
  std::map<int, Trees> treesByProcess;
  /// They stay when it has ended.
  std::map<int, Trees> startsByProcess;
  std::map<int, RecentInput> recentByProcess;
  /// By process, device and inode.
  std::map<std::array<std::uint64_t, 3>, Feed> feeds;
  std::uint64_t fedBytes = 0;
  std::vector<std::string> contents;
  std::map<std::string, std::uint32_t> contentsById;
  /// Of the files that describe the machine, which are only read once.
  std::map<Path, std::uint32_t> machineContents;
  std::uint64_t savedBytes = 0;
  std::set<std::string> overLimit;
  std::set<std::string> gaps;
};

} // namespace invivo
