// The guest's table of descriptors.
#pragma once

#include "sandbox/kernel/files/nodes.h"
#include "sandbox/kernel/process/process.h"

#include <fcntl.h>

namespace invivo::sandbox {

/// What dup shares.
struct OpenFile {
  Node *node = nullptr;
  std::uint64_t offset = 0;
  int flags = 0;
  std::uint32_t references = 0;
  /// 1 or 2 for what was standard output or error at the capture.
  int stream = 0;
  /// Another process has it too, so no pipe or connection ends with ours.
  bool isInherited = false;

  bool canRead() const {
    return (flags & O_ACCMODE) != O_WRONLY && !(flags & O_PATH);
  }
  bool canWrite() const { return (flags & O_ACCMODE) != O_RDONLY; }
};

struct DescriptorTable {
  struct Slot {
    OpenFile *file = nullptr;
    bool closesOnExec = false;
  };
  std::span<Slot> slots;
  /// With keepsOutput, what was written to standard output and error.
  std::array<Node *, 2> transcripts{};
};

inline constinit DescriptorTable *descriptors = nullptr;

/// Null unless it is open.
OpenFile *fileOf(int descriptor);
/// Null also for one that only stands for a path.
OpenFile *usableFileOf(int descriptor);

/// Takes the lowest free descriptor from `least` on, or returns -EMFILE.
long install(OpenFile &file, bool closesOnExec, int least = 0);

/// Returns 0 or -errno.
long truncateNode(Node &node, std::uint64_t size);

/// How much a write can add without waiting.
std::uint64_t roomIn(const Node &node);

/// Whether a read would return at once.
bool isReadable(const OpenFile &file);
/// As poll gives it.
int readiness(const OpenFile &file);

/// For a read or a write that cannot go on. Returns its result for now.
long waitToTransfer(bool mayWait, std::uint64_t deadline = never);
/// Likewise for poll and its like, when nothing is ready.
long waitForEvents(std::uint64_t deadline);
/// `never` for a negative number.
std::uint64_t deadlineInMilliseconds(long milliseconds);

} // namespace invivo::sandbox
