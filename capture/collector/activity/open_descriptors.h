// The state of the sockets and notifiers that are open at a snapshot.
#pragma once

#include "capture/collector/process/connection.h"
#include "capture/image/activity.h"
#include "capture/image/snapshot.h"

namespace invivo {

/// An inode names a socket in all processes.
using SocketId = std::uint64_t;

/// 0 for any other target of a descriptor.
SocketId socketNamed(const std::string &target);

struct OpenSocket : SavedSocket {
  SocketId id = 0;
  /// Of a Unix socket: the process that made the other end.
  int peerProcess = 0;
};

/// Each once. The snapshot's child lends them through `connection`. One that is
/// a standard stream is saved as a pipe, and left out here.
std::vector<OpenSocket> describeSockets(const Connection &connection,
                                        const std::vector<Descriptor> &all);

std::vector<SavedNotifier>
describeNotifiers(int process, const std::vector<Descriptor> &all);

} // namespace invivo
