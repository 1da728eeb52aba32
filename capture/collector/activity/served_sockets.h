// What /proc shows of a server from outside.
#pragma once

#include "capture/collector/activity/open_descriptors.h"

namespace invivo {

/// The processes' sockets that a client could turn to: those that listen, and
/// those for datagrams that are bound but not connected.
std::set<SocketId> findServedSockets(const std::vector<int> &processes);

/// Whether any of their threads is running, or about to.
bool isAnyBusy(const std::vector<int> &processes);

} // namespace invivo
