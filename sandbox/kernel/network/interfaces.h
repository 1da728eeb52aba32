// The network interfaces that the guest sees: the loopback, and one with an
// address for documentation, without which the C library looks up no names.
#pragma once

#include "sandbox/kernel/network/socket.h"

namespace invivo::sandbox {

inline constexpr int loopbackIndex = 1;

/// For a request on a netlink socket. There are no routes and no neighbours.
long answerAsKernel(Socket &socket, std::string_view request);
/// For ioctl on any socket.
long describeInterfaces(const Call &call);

} // namespace invivo::sandbox
