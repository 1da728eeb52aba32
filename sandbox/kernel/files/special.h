// What stands behind a descriptor that is neither a file nor a pipe.
#pragma once

#include "sandbox/kernel/files/descriptors.h"

#include <sys/uio.h>

namespace invivo::sandbox {

using Parts = std::span<const iovec>;

class Special {
public:
  enum class Kind : std::uint8_t { Socket, Epoll, Timer, Signals, Other };

  Special(Kind kind, Node &node) : kind(kind), node(node) {}

  /// As the system calls, and so they may wait.
  virtual long read(const OpenFile & /*file*/, Parts /*parts*/) {
    return -EINVAL;
  }
  virtual long write(const OpenFile & /*file*/, Parts /*parts*/) {
    return -EINVAL;
  }
  /// Of bytes that are not in the guest's memory.
  virtual long writeOwn(const OpenFile & /*file*/, std::string_view /*bytes*/) {
    return -EINVAL;
  }
  virtual long control(const Call & /*call*/) { return -ENOTTY; }
  /// As poll gives them. It brings the node's edges up to date.
  virtual int events() = 0;
  /// With its last descriptor.
  virtual void close() {}

  const Kind kind;
  Node &node;

protected:
  ~Special() = default;
};

/// `T` is made from the node and those arguments.
template <class T, class... Arguments>
T &makeSpecial(Node &node, Arguments... arguments) {
  T &made = *new (allocateRecord(sizeof(T))) T(node, arguments...);
  node.special = &made;
  return made;
}

/// Null if the file is, or is of another kind.
template <class T> T *specialOf(const OpenFile *file) {
  Special *special = file ? file->node->special : nullptr;
  return special && special->kind == T::ownKind ? static_cast<T *>(special)
                                                : nullptr;
}

/// Returns a new descriptor. `flags` may have O_NONBLOCK and O_CLOEXEC.
inline long openSpecial(const Special &special, int flags) {
  return install(
      make(OpenFile{&special.node, 0, O_RDWR | (flags & O_NONBLOCK)}),
      flags & O_CLOEXEC);
}

std::uint64_t sizeOf(Parts parts);
/// Into the guest's memory, as far as it fits. Returns how much that is.
long scatter(std::string_view bytes, Parts parts);

} // namespace invivo::sandbox
