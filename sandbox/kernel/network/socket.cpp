// Making, naming, connecting and closing sockets.
#include "sandbox/kernel/network/socket.h"

#include "sandbox/kernel/files/places.h"
#include "sandbox/kernel/files/refusals.h"
#include "sandbox/kernel/network/peers.h"

#include <linux/netlink.h>
#include <unistd.h>

namespace invivo::sandbox {
namespace {

constexpr int openFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

unsigned choosePort() {
  constexpr unsigned first = 49'152;
  constexpr unsigned count = 11'000;
  for (;;) {
    const unsigned port = first + network->ports++ % count;
    if (!findSocket(
            [&](const Socket &one) { return portOf(one.local) == port; }))
      return port;
  }
}

/// 0 if there can be such a socket, or else -errno.
long checkKind(int family, int type, int protocol) {
  constexpr int typeBits = 0xf;
  if (type & ~typeBits)
    return -EINVAL;
  if (family == AF_UNIX)
    return protocol != 0 && protocol != AF_UNIX ? -EPROTONOSUPPORT
           : type == SOCK_STREAM || type == SOCK_DGRAM || type == SOCK_SEQPACKET
               ? 0
               : -ESOCKTNOSUPPORT;
  if (family == AF_NETLINK)
    return protocol == NETLINK_ROUTE ? 0 : -EACCES;
  if ((family != AF_INET && family != AF_INET6) ||
      (type != SOCK_STREAM && type != SOCK_DGRAM))
    return family >= AF_MAX ? -EAFNOSUPPORT : -EACCES;
  const int usual = type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP;
  return protocol == 0 || protocol == usual ? 0 : -EPROTONOSUPPORT;
}

long create(const Call &call) {
  const int type = call.integer(1) & ~openFlags;
  const long error = checkKind(call.integer(0), type, call.integer(2));
  // Raw sockets and their like.
  if (error == -EACCES)
    return refuseWhole(EACCES, call);
  return error != 0
             ? error
             : openSpecial(makeSocket(call.integer(0), type), call.integer(1));
}

void join(Socket &one, Socket &other) {
  one.otherEnd = &other;
  other.otherEnd = &one;
  one.isConnected = other.isConnected = true;
}

long createPair(const Call &call) {
  const int type = call.integer(1) & ~openFlags;
  if (call.integer(0) != AF_UNIX)
    return -EOPNOTSUPP;
  if (const long error = checkKind(AF_UNIX, type, call.integer(2)))
    return error;
  store(call[3], std::array<int, 2>{});
  const std::array ends = {&makeSocket(AF_UNIX, type),
                           &makeSocket(AF_UNIX, type)};
  join(*ends[0], *ends[1]);
  for (std::size_t i = 0; i < ends.size(); ++i) {
    const long descriptor = openSpecial(*ends[i], call.integer(1));
    if (descriptor < 0)
      return descriptor;
    call.pointer<int>(3)[i] = static_cast<int>(descriptor);
    ends[i]->isPaired = true;
    ends[i]->ordinal = ++network->pairEnds;
    peers->offerToChild(*ends[i]);
  }
  return 0;
}

bool isTaken(const Socket &socket, std::string_view address) {
  const auto overlaps = [&](const Socket &other) {
    const bool isDual = (socket.family == AF_INET6 && isWildcard(address) &&
                         !socket.isSet(IPPROTO_IPV6, IPV6_V6ONLY)) ||
                        (other.family == AF_INET6 && isWildcard(other.local) &&
                         !other.isSet(IPPROTO_IPV6, IPV6_V6ONLY));
    return hostOf(address) == hostOf(other.local) || isDual ||
           (socket.family == other.family &&
            (isWildcard(address) || isWildcard(other.local)));
  };
  return findSocket([&](const Socket &other) {
    const auto areBothSet = [&](int name) {
      return socket.isSet(SOL_SOCKET, name) && other.isSet(SOL_SOCKET, name);
    };
    return other.type == socket.type &&
           portOf(other.local) == portOf(address) && overlaps(other) &&
           !areBothSet(SO_REUSEPORT) &&
           (!areBothSet(SO_REUSEADDR) || other.isListening);
  });
}

long bindToName(Socket &socket, std::string_view address) {
  if (!hasPath(address)) {
    if (findReceiver(address, socket.type))
      return -EADDRINUSE;
    socket.local = keep(address);
    return 0;
  }
  // Linux reports it with one terminator.
  sockaddr_un whole{.sun_family = AF_UNIX};
  const std::size_t size =
      nameOf(address).copy(whole.sun_path, sizeof whole.sun_path);
  const std::string_view local = keep(
      bytesOf(whole).substr(0, offsetof(sockaddr_un, sun_path) + size + 1));
  const PathPlace place = findOwnPlace(nameOf(local), false);
  if (place.node)
    return -EADDRINUSE;
  if (place.error != 0 || !place.folder)
    return place.missing();
  if (!mayAccess(*place.folder, W_OK))
    return -EACCES;
  Node &file = makeNode(S_IFSOCK | (0777 & ~process->fileModeMask));
  setEntry(*place.folder, place.name, &file);
  socket.file = &file;
  socket.local = local;
  return 0;
}

long bindToPort(Socket &socket, std::string_view address) {
  if (portOf(address) != 0 && isTaken(socket, address))
    return -EADDRINUSE;
  if (portOf(address) == 0)
    socket.ordinal = ++network->requestedPorts;
  socket.local =
      withPort(address, portOf(address) == 0 ? choosePort() : portOf(address));
  return 0;
}

long bindSocket(Socket &socket, const OpenFile & /*file*/, const Call &call) {
  const std::string_view address = fetchAddress(call[1], call[2]);
  if (const long error = checkAddress(socket, address))
    return error;
  if (socket.family == AF_NETLINK)
    return 0;
  if (!socket.local.empty())
    return -EINVAL;
  const long result = socket.family == AF_UNIX ? bindToName(socket, address)
                                               : bindToPort(socket, address);
  if (result == 0 && !socket.hasConnections())
    peers->noteServing(socket);
  return result;
}

long startListening(Socket &socket, const OpenFile & /*file*/,
                    const Call & /*call*/) {
  if (!socket.hasConnections())
    return -EOPNOTSUPP;
  if (socket.isConnected || (socket.family == AF_UNIX && socket.local.empty()))
    return -EINVAL;
  if (socket.local.empty())
    socket.local = withPort(emptyAddress(socket.family), choosePort());
  socket.isListening = true;
  peers->noteServing(socket);
  return 0;
}

long acceptCaller(Socket &listener, const OpenFile &file, const Call &call) {
  if (call.integer(3) & ~openFlags)
    return -EINVAL;
  if (!listener.isListening)
    return listener.hasConnections() ? -EINVAL : -EOPNOTSUPP;
  Socket *caller = listener.nextCaller;
  if (!caller)
    return waitToTransfer(!(file.flags & O_NONBLOCK),
                          listener.deadlineOfReceive());
  const long error = storeAddress(caller->remote, call[1], call[2]);
  const long result =
      error != 0 ? error : openSpecial(*caller, call.integer(3));
  if (result >= 0)
    listener.nextCaller = std::exchange(caller->nextCaller, nullptr);
  return result;
}

/// Why nobody answers there. The real run may have been refused as well, but
/// that is not known.
long refuseConnection(std::string_view address) {
  if (hasPath(address))
    if (const PathPlace place = findOwnPlace(nameOf(address), true);
        !place.node)
      return place.missing();
  return refuseUnreached(ECONNREFUSED, describeAddress(address));
}

long connectDatagrams(Socket &socket, std::string_view address) {
  if (socket.family == AF_UNIX && !findReceiver(address, socket.type) &&
      !peers->answersAt(socket, address) &&
      !isGranted(describeAddress(address)))
    return refuseConnection(address);
  socket.bindIfNeeded(address);
  socket.remote = keep(address);
  socket.isConnected = true;
  return 0;
}

long connectStream(Socket &socket, std::string_view address) {
  Socket *listener = findReceiver(address, socket.type);
  if (!listener && !peers->answersAt(socket, address) &&
      !isGranted(describeAddress(address)))
    return refuseConnection(address);
  socket.bindIfNeeded(address);
  socket.remote = socket.family == AF_UNIX
                      ? keep(listener ? listener->local : address)
                      : withHost(withPort(address, portOf(address)));
  socket.isConnected = true;
  if (listener)
    join(socket, listener->addCaller(socket.local, socket.remote));
  else
    socket.peer = peers->peerAt(socket, address);
  return 0;
}

long connectSocket(Socket &socket, const OpenFile &file, const Call &call) {
  const std::string_view address = fetchAddress(call[1], call[2]);
  if (!socket.hasConnections() && familyOf(address) == AF_UNSPEC) {
    socket.remote = {};
    socket.isConnected = false;
    return 0;
  }
  if (const long error = checkAddress(socket, address))
    return error;
  if (!socket.hasConnections())
    return connectDatagrams(socket, address);
  if (std::exchange(socket.isConnecting, false))
    return -std::exchange(socket.error, 0);
  if (socket.isConnected || socket.isListening)
    return -EISCONN;
  const long result = connectStream(socket, address);
  if (socket.family == AF_UNIX || !(file.flags & O_NONBLOCK))
    return result;
  socket.isConnecting = true;
  socket.error = static_cast<int>(-result);
  socket.hasInputEnded = socket.hasOutputEnded = result != 0;
  announce(socket.node, result != 0, true);
  return -EINPROGRESS;
}

long shutDown(Socket &socket, const OpenFile & /*file*/, const Call &call) {
  const int how = call.integer(1);
  if (how != SHUT_RD && how != SHUT_WR && how != SHUT_RDWR)
    return -EINVAL;
  // That is how a thread in accept is told to end.
  if (socket.isListening && how != SHUT_WR)
    socket.isListening = socket.isCalled = false;
  else if (!socket.isConnected && socket.family != AF_UNIX)
    return socket.isListening ? 0 : -ENOTCONN;
  socket.hasInputEnded |= how != SHUT_WR;
  if (how != SHUT_RD && !std::exchange(socket.hasOutputEnded, true) &&
      socket.otherEnd && socket.hasConnections())
    socket.otherEnd->takeEnd();
  if (how != SHUT_WR && socket.otherEnd && socket.family == AF_UNIX)
    socket.otherEnd->hasOutputEnded = true;
  announce(socket.node, true, true);
  return 0;
}

long getLocal(Socket &socket, const OpenFile & /*file*/, const Call &call) {
  const sockaddr_nl own{.nl_family = AF_NETLINK,
                        .nl_pid = static_cast<std::uint32_t>(process->id)};
  return storeAddress(socket.family == AF_NETLINK ? bytesOf(own)
                      : socket.local.empty()      ? emptyAddress(socket.family)
                                                  : socket.local,
                      call[1], call[2]);
}

long getRemote(Socket &socket, const OpenFile & /*file*/, const Call &call) {
  return socket.isConnected
             ? storeAddress(socket.remote.empty() ? emptyAddress(socket.family)
                                                  : socket.remote,
                            call[1], call[2])
             : -ENOTCONN;
}

constexpr auto services = std::to_array<Service>({
    {SYS_socket, create},
    {SYS_socketpair, createPair},
    {SYS_bind, onSocket<bindSocket>},
    {SYS_listen, onSocket<startListening>},
    {SYS_accept,
     [](const Call &call) {
       return onSocket<acceptCaller>({{call[0], call[1], call[2]}});
     }},
    {SYS_accept4, onSocket<acceptCaller>},
    {SYS_connect, onSocket<connectSocket>},
    {SYS_shutdown, onSocket<shutDown>},
    {SYS_getsockname, onSocket<getLocal>},
    {SYS_getpeername, onSocket<getRemote>},
});

} // namespace

Socket::Socket(Node &node, int family, int type)
    : Special(ownKind, node), family(family), type(type),
      next(std::exchange(network->sockets, this)) {}

void Socket::takeEnd() {
  hasInputEnded = true;
  announce(node, true, false);
}

void Socket::takeReset() {
  error = family != AF_UNIX && hasInputEnded ? EPIPE : ECONNRESET;
  hasInputEnded = hasOutputEnded = true;
  announce(node, true, true);
}

void Socket::close() {
  isClosed = true;
  Socket **link = &network->sockets;
  while (*link != this)
    link = &(*link)->next;
  *link = next;
  for (Socket *caller = nextCaller; isListening && caller;
       caller = caller->nextCaller)
    caller->close();
  if (!otherEnd || !hasConnections())
    return;
  if (!node.content.empty())
    otherEnd->takeReset();
  else
    otherEnd->takeEnd();
  // Over TCP, the other end only learns of that by writing.
  otherEnd->hasOutputEnded |= family == AF_UNIX;
}

Socket &Socket::addCaller(std::string_view from, std::string_view to) {
  Socket &caller = makeSocket(family, type);
  caller.options = options;
  caller.isConnected = true;
  caller.local = family == AF_UNIX ? local : asOwn(to);
  caller.remote =
      from.empty() && family == AF_UNIX ? emptyAddress(family) : asOwn(from);
  Socket *last = this;
  while (last->nextCaller)
    last = last->nextCaller;
  last->nextCaller = &caller;
  announce(node, true, false);
  return caller;
}

std::string_view Socket::asOwn(std::string_view address) const {
  if (family != AF_INET6 || familyOf(address) != AF_INET)
    return address;
  sockaddr_in6 mapped{.sin6_family = AF_INET6};
  mapped.sin6_addr.s6_addr16[5] = 0xffff;
  hostOf(address).copy(reinterpret_cast<char *>(&mapped.sin6_addr.s6_addr32[3]),
                       sizeof(in_addr));
  return withPort(bytesOf(mapped), portOf(address));
}

void Socket::bindIfNeeded(std::string_view destination) {
  if (hostOf(destination).empty() || !(local.empty() || isWildcard(local)))
    return;
  local = withHost(withPort(emptyAddress(family),
                            local.empty() ? choosePort() : portOf(local)));
}

Socket &makeSocket(int family, int type) {
  return makeSpecial<Socket>(makeNode(S_IFSOCK | 0777), family, type);
}

void restoreSockets(std::span<const SavedSocket> all) {
  for (const SavedSocket &saved : all) {
    const OpenFile *file = fileOf(saved.descriptor);
    if (!file || file->node->special)
      continue;
    auto &socket = makeSpecial<Socket>(*file->node, saved.family, saved.type);
    if (portOf(saved.local) != 0 || !nameOf(saved.local).empty())
      socket.local = saved.local;
    socket.remote = saved.remote;
    socket.isListening = saved.isListening;
    socket.isConnected = saved.isConnected;
    socket.hasInputEnded = saved.hasEnded;
    for (const auto &[level, name, value] : saved.options)
      socket.setOption(level, name, value);
    if (!saved.unread.empty())
      socket.restoreUnread(saved);
    if (auto *other = specialOf<Socket>(fileOf(saved.otherEnd)))
      join(socket, *other);
  }
}

Socket *findReceiver(std::string_view destination, int type) {
  const Node *file = hasPath(destination)
                         ? findOwnPlace(nameOf(destination), true).node
                         : nullptr;
  return findSocket([&](const Socket &one) {
    return one.type == type && (one.isListening || !one.hasConnections()) &&
           (one.file ? one.file == file : leadsTo(destination, one.local)) &&
           !(hostOf(destination).size() == sizeof(in_addr) &&
             one.isSet(IPPROTO_IPV6, IPV6_V6ONLY));
  });
}

long notSocket(int descriptor) {
  const OpenFile *file = usableFileOf(descriptor);
  // A standard stream, or one of an image that does not describe it.
  return !file                      ? -EBADF
         : file->node->is(S_IFSOCK) ? refuse(ECONNRESET)
                                    : -ENOTSOCK;
}

std::span<const Service> socketServices() { return services; }

} // namespace invivo::sandbox
