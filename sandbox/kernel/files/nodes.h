// The guest's files. They start as the image holds them, and content is copied
// at its first change.
#pragma once

#include "capture/image/file_status.h"
#include "sandbox/kernel/process/call.h"

#include <sys/stat.h>

namespace invivo::sandbox {

struct Lock;
struct Node;
class Special;

struct Entry {
  std::string_view name;
  /// Null where the name is known not to exist, and for "." and "..".
  Node *node = nullptr;
  Entry *next = nullptr;
};

struct Node {
  FileStatus status;
  /// A file's content, a link's target, or what was written to a pipe. Files in
  /// /proc have more than their status says.
  std::string_view content;
  /// 0 while the content is borrowed.
  std::uint64_t capacity = 0;
  bool isSaved = true;
  /// A folder has no other entries; nothing outside feeds or drains a pipe.
  bool isComplete = true;
  /// A pipe that stands in for a terminal or a socket.
  bool dropsWrites = false;
  bool isChanged = false;
  bool hasSharedMappings = false;
  /// By the execution itself.
  bool isMapped = false;
  /// The execution ends at the first system call that has to do with it.
  bool isAwaited = false;
  /// For a refusal to name, where the image lacks its content or its entries.
  std::string_view openedAs;
  Lock *locks = nullptr;

  /// Entries are never taken out, so that a position in the list stays valid.
  Entry *entries = nullptr;
  Entry *lastEntry = nullptr;
  Node *parent = nullptr;

  /// What a pipe's buffer holds before its content.
  std::uint64_t consumed = 0;
  std::uint32_t readers = 0;
  std::uint32_t writers = 0;
  /// For a socket or a notifier.
  Special *special = nullptr;
  /// How often it has got more to read, and more room. Each is an edge to
  /// epoll.
  std::uint32_t arrivals = 0;
  std::uint32_t departures = 0;

  bool is(std::uint32_t type) const { return (status.mode & S_IFMT) == type; }
};

struct FileSystem {
  Node *root = nullptr;
  Node *workingFolder = nullptr;
  std::uint64_t nodesMade = 0;
  /// What executions have added to files and pipes.
  std::uint64_t bytesWritten = 0;
};

inline constinit FileSystem *fileSystem = nullptr;

bool reserveFileData();
/// Keeps the room of so many bytes taken.
void resetFileData(std::uint64_t used = 0);
/// What this execution has written to files and pipes.
AddressRange usedFileData();

/// A system call is about to use the node, which may be null.
inline void noteUse(const Node *node) {
  if (node && node->isAwaited && isGuestRunning())
    endExecution(Ending::AtInput);
}

/// A new node of the guest's own.
Node &makeNode(std::uint32_t mode);
std::string_view keep(std::string_view text);

Entry *findEntry(const Node &folder, std::string_view name);
/// `name` outlives the execution. A null node removes the name.
void setEntry(Node &folder, std::string_view name, Node *node);

/// Returns the content for writing, with any new part zeroed, or null if files
/// would pass the memory limit.
char *resize(Node &node, std::uint64_t size);

/// These two use the content as a queue. False as for `resize`.
bool enqueue(Node &node, std::string_view bytes);
void dequeue(Node &node, std::uint64_t count);
/// Tells those who wait that there is more to read, or more room, or both.
void announce(Node &node, bool hasArrived, bool hasDeparted);

/// R_OK, W_OK and X_OK.
bool mayAccess(const Node &node, int wanted);

} // namespace invivo::sandbox
