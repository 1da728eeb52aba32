// Saves the files of each snapshot: those that are open, and those that its
// process uses later. Safe on several threads.
#pragma once

#include "capture/collector/file_tree.h"
#include "capture/collector/input_relay.h"
#include "capture/image/image_writer.h"
#include "capture/runtime/watched_calls.h"

#include <list>

namespace invivo {

class FileRecorder {
public:
  using Use = protocol::WatchedCall::Use;

  /// `limit` is on the content of all files together.
  FileRecorder(std::uint64_t limit, InputRelay &input)
      : limit(limit), input(input) {}

  /// For each of the image's snapshots in turn, while its process waits.
  void addSnapshot(int processId, const Snapshot &snapshot,
                   Surroundings surroundings);

  bool hasSnapshotOf(int processId);
  /// The process is about to use an absolute path.
  void noteUse(int processId, const Path &path, Use use);
  void noteUnwatched();

  /// Returns warnings.
  std::vector<std::string> finish(int hostStatus, ImageWriter &writer);

private:
  using Trees = std::vector<FileTree *>;

  void record(const Trees &trees, int processId, const Path &path, Use use);
  void addDescriptor(FileTree &tree, int processId, const Descriptor &open);
  void addPipeContent(FileTree &tree, std::uint32_t node, const Path &path);
  std::uint32_t saveFile(const Path &path, const std::string &name);
  std::uint32_t saveBytes(std::string bytes, const std::string &name);

  std::uint64_t limit;
  InputRelay &input;
  std::mutex mutex;
  std::list<FileTree> allTrees;
  std::map<int, Trees> treesByProcess;
  std::vector<std::pair<FileTree *, std::uint32_t>> inputNodes;
  std::vector<std::string> contents;
  std::map<std::string, std::uint32_t> contentsById;
  std::uint64_t savedBytes = 0;
  std::set<std::string> overLimit;
  bool isAnyUnwatched = false;
};

} // namespace invivo
