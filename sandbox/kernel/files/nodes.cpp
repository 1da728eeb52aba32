#include "sandbox/kernel/files/nodes.h"

#include "capture/runtime/raw_syscall.h"
#include "sandbox/kernel/process/threads.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/lazy_areas.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace invivo::sandbox {
namespace {

/// What stays mapped between executions.
constexpr std::uint64_t retainedSize = 16 * megabyte;

constinit Address dataTop = fileDataArea.begin;

void markChanged(Node &node) {
  const std::uint64_t now =
      process->realAtCapture + process->elapsedNanoseconds;
  node.status.modifiedSeconds = static_cast<std::int64_t>(now / billion);
  node.status.modifiedNanoseconds = static_cast<std::int64_t>(now % billion);
  node.isChanged = true;
}

} // namespace

bool reserveFileData() {
  return rawSyscall(
             SYS_mmap, fileDataArea.begin, fileDataArea.size(), PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE,
             -1, 0) > 0 &&
         addLazyArea(fileDataArea);
}

void resetFileData(std::uint64_t used) {
  if (const Address kept = fileDataArea.begin + retainedSize; dataTop > kept)
    rawSyscall(SYS_madvise, kept, dataTop - kept, MADV_DONTNEED);
  dataTop = fileDataArea.begin + used;
}

AddressRange usedFileData() { return {fileDataArea.begin, dataTop}; }

Node &makeNode(std::uint32_t mode) {
  // Far from the numbers that file systems give.
  constexpr std::uint64_t firstInode = 1ULL << 62;
  Node &node = make(Node{{.device = fileSystem->workingFolder->status.device,
                          .inode = firstInode + ++fileSystem->nodesMade,
                          .mode = mode,
                          .user = process->userId,
                          .group = process->groupId}});
  markChanged(node);
  return node;
}

std::string_view keep(std::string_view text) {
  auto *copy = static_cast<char *>(allocateRecord(text.size()));
  return {copy, text.copy(copy, text.size())};
}

Entry *findEntry(const Node &folder, std::string_view name) {
  Entry *entry = folder.entries;
  while (entry && entry->name != name)
    entry = entry->next;
  return entry;
}

void setEntry(Node &folder, std::string_view name, Node *node) {
  if (node && node->is(S_IFDIR))
    node->parent = &folder;
  if (Entry *entry = findEntry(folder, name)) {
    entry->node = node;
    return;
  }
  Entry *added = &make(Entry{name, node});
  (folder.entries ? folder.lastEntry->next : folder.entries) = added;
  folder.lastEntry = added;
}

char *resize(Node &node, std::uint64_t size) {
  const std::uint64_t kept = std::min(size, node.content.size());
  const std::uint64_t counted = node.capacity == 0 ? 0 : node.content.size();
  if (size > heap.limit ||
      fileSystem->bytesWritten - counted + size > heap.limit)
    return nullptr;
  auto *bytes = const_cast<char *>(node.content.data());
  if (size >= node.capacity) {
    const std::uint64_t capacity = alignUp(2 * size + 1, 64);
    // What has been outgrown or deleted stays until the execution ends.
    if (dataTop + capacity - fileDataArea.begin > 4 * heap.limit)
      return nullptr;
    bytes = pointerAt<char>(std::exchange(dataTop, dataTop + capacity));
    node.content.copy(bytes, kept);
    node.capacity = capacity;
    node.consumed = 0;
  }
  std::memset(bytes + kept, 0, size - kept);
  fileSystem->bytesWritten += size - counted;
  node.content = {bytes, size};
  if (node.is(S_IFREG))
    node.status.size = size;
  markChanged(node);
  return bytes;
}

bool enqueue(Node &node, std::string_view bytes) {
  const std::uint64_t size = node.content.size();
  if (size + bytes.size() >= node.capacity && node.consumed > 0) {
    char *start = const_cast<char *>(node.content.data()) - node.consumed;
    std::memmove(start, node.content.data(), size);
    node.content = {start, size};
    node.capacity += std::exchange(node.consumed, 0);
  }
  char *content = resize(node, size + bytes.size());
  if (!content)
    return false;
  bytes.copy(content + size, bytes.size());
  return true;
}

void dequeue(Node &node, std::uint64_t count) {
  node.content.remove_prefix(count);
  // Capacity counts from the start of the content, and 0 would mean borrowed.
  if (node.capacity > 0) {
    node.capacity -= count;
    node.consumed += count;
    fileSystem->bytesWritten -= count;
  }
}

void announce(Node &node, bool hasArrived, bool hasDeparted) {
  node.arrivals += hasArrived ? 1 : 0;
  node.departures += hasDeparted ? 1 : 0;
  wakeWaiters(Wait::descriptors);
}

bool mayAccess(const Node &node, int wanted) {
  const std::uint32_t mode = node.status.mode;
  constexpr std::uint32_t execute = 1;
  // The user's other groups are not known, so any group may be theirs.
  std::uint32_t allowed =
      node.status.user == process->userId ? mode >> 6 : mode >> 3 | mode;
  if (process->userId == 0)
    allowed = node.is(S_IFDIR) || (mode & 0111) ? 7 : 7 & ~execute;
  return (wanted & ~allowed & 7) == 0;
}

} // namespace invivo::sandbox
