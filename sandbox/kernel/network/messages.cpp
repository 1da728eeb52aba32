// Sending and receiving.
#include "sandbox/guest/variations.h"
#include "sandbox/kernel/network/interfaces.h"
#include "sandbox/kernel/network/peers.h"
#include "sandbox/kernel/process/guest_signals.h"

#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <algorithm>

namespace invivo::sandbox {
namespace {

/// Where messages keep their bounds, each is queued after this and its sender's
/// address.
struct PacketHeader {
  std::uint32_t size;
  std::uint32_t addressSize;
};

struct Packet {
  std::string_view from;
  std::string_view bytes;
};

Packet firstPacket(std::string_view queue) {
  PacketHeader header{};
  queue.copy(reinterpret_cast<char *>(&header), sizeof header);
  return {queue.substr(sizeof header, header.addressSize),
          queue.substr(sizeof header + header.addressSize, header.size)};
}

constexpr std::size_t largestDatagram = 65'507;

/// Checks all that the guest sends. The result lasts until the next call.
std::string_view gather(Parts parts, bool leavesProcess) {
  const auto bytesIn = [&](const iovec &part) {
    const std::span bytes =
        guestBytes(addressOf(part.iov_base), part.iov_len, Access::Read);
    if (leavesProcess && variations.isTracing())
      variations.useBytes(Use::Output, bytes.data(), bytes.size());
    return std::string_view(bytes.data(), bytes.size());
  };
  if (parts.size() == 1)
    return bytesIn(parts.front());
  Node &whole = *network->gathered;
  dequeue(whole, whole.content.size());
  for (const iovec &part : parts)
    enqueue(whole, bytesIn(part));
  return whole.content;
}

long sendParts(Socket &socket, const OpenFile &file, Parts parts,
               std::string_view to, int flags) {
  // The kernel does not look at padding, and a copy for the process itself is
  // no use.
  const bool leavesProcess = socket.family != AF_NETLINK && !socket.otherEnd;
  return socket.send(file, gather(parts, leavesProcess), to, flags);
}

long sendTo(Socket &socket, const OpenFile &file, const Call &call) {
  const iovec part{call.pointer<void>(1), static_cast<std::size_t>(call[2])};
  return sendParts(socket, file, {&part, 1}, fetchAddress(call[4], call[5]),
                   call.integer(3));
}

long receiveFrom(Socket &socket, const OpenFile &file, const Call &call) {
  const iovec part{call.pointer<void>(1), static_cast<std::size_t>(call[2])};
  Receipt receipt{{&part, 1}, call.integer(3)};
  const long count = socket.receive(file, receipt);
  return count < 0 ? count
                   : count + storeAddress(receipt.from, call[4], call[5]);
}

long sendMessage(Socket &socket, const OpenFile &file, const Call &call) {
  const auto message = fetch<msghdr>(call[1]);
  if (message.msg_iovlen > UIO_MAXIOV)
    return -EMSGSIZE;
  if (const cmsghdr *control = CMSG_FIRSTHDR(&message);
      control && control->cmsg_level == SOL_SOCKET &&
      control->cmsg_type == SCM_RIGHTS && socket.otherEnd)
    return refuse(EOPNOTSUPP);
  return sendParts(socket, file, {message.msg_iov, message.msg_iovlen},
                   fetchAddress(static_cast<long>(addressOf(message.msg_name)),
                                message.msg_namelen),
                   call.integer(2));
}

/// Adds to the `msg_controllen` bytes that are in use.
template <class T>
void storeControl(msghdr &message, std::size_t room, int level, int type,
                  const T &value) {
  std::size_t &used = message.msg_controllen;
  if (room - used < CMSG_LEN(sizeof value)) {
    message.msg_flags |= MSG_CTRUNC;
    return;
  }
  const auto start = static_cast<long>(addressOf(message.msg_control) + used);
  store(start, cmsghdr{CMSG_LEN(sizeof value), level, type});
  store(start + static_cast<long>(CMSG_LEN(0)), value);
  used = std::min<std::size_t>(used + CMSG_SPACE(sizeof value), room);
}

/// When, where and from whom a message has come, as far as the socket has
/// asked.
void storeArrival(const Socket &socket, msghdr &message) {
  const std::size_t room = std::exchange(message.msg_controllen, 0);
  const auto offer = [&](int level, int option, int type, const auto &value) {
    if (socket.isSet(level, option))
      storeControl(message, room, level, type, value);
  };
  // Reading the clock moves it.
  if (socket.type == SOCK_DGRAM && (socket.isSet(SOL_SOCKET, SO_TIMESTAMP) ||
                                    socket.isSet(SOL_SOCKET, SO_TIMESTAMPNS))) {
    const timespec now = readClock(CLOCK_REALTIME);
    offer(SOL_SOCKET, SO_TIMESTAMP, SCM_TIMESTAMP, asTimeval(now));
    offer(SOL_SOCKET, SO_TIMESTAMPNS, SCM_TIMESTAMPNS, now);
  }
  if (socket.family == AF_UNIX)
    offer(SOL_SOCKET, SO_PASSCRED, SCM_CREDENTIALS, ownCredentials());
  if (socket.type != SOCK_DGRAM || portOf(socket.local) == 0)
    return;
  constexpr int hops = 64;
  const std::string_view local = withHost(socket.local);
  if (socket.family == AF_INET6) {
    in6_pktinfo arrival{.ipi6_ifindex = loopbackIndex};
    local.copy(reinterpret_cast<char *>(&arrival.ipi6_addr), sizeof(in6_addr),
               offsetof(sockaddr_in6, sin6_addr));
    offer(IPPROTO_IPV6, IPV6_RECVPKTINFO, IPV6_PKTINFO, arrival);
    offer(IPPROTO_IPV6, IPV6_RECVHOPLIMIT, IPV6_HOPLIMIT, hops);
    offer(IPPROTO_IPV6, IPV6_RECVTCLASS, IPV6_TCLASS, 0);
    return;
  }
  sockaddr_in own{};
  local.copy(reinterpret_cast<char *>(&own), sizeof own);
  offer(IPPROTO_IP, IP_PKTINFO, IP_PKTINFO,
        in_pktinfo{loopbackIndex, own.sin_addr, own.sin_addr});
  offer(IPPROTO_IP, IP_RECVTTL, IP_TTL, hops);
  offer(IPPROTO_IP, IP_RECVTOS, IP_TOS, std::uint8_t{0});
  offer(IPPROTO_IP, IP_RECVORIGDSTADDR, IP_ORIGDSTADDR, own);
}

long receiveMessage(Socket &socket, const OpenFile &file, const Call &call) {
  guestBytes(call[1], sizeof(msghdr), Access::Write);
  msghdr &message = *call.pointer<msghdr>(1);
  if (message.msg_iovlen > UIO_MAXIOV)
    return -EMSGSIZE;
  Receipt receipt{{message.msg_iov, message.msg_iovlen}, call.integer(2)};
  const long count = socket.receive(file, receipt);
  if (count < 0)
    return count;
  storeAddress(receipt.from, static_cast<long>(addressOf(message.msg_name)),
               static_cast<long>(addressOf(&message.msg_namelen)));
  message.msg_flags = receipt.isCut ? MSG_TRUNC : 0;
  storeArrival(socket, message);
  return count;
}

/// Only the first message is waited for.
template <long One(Socket &, const OpenFile &, const Call &)>
long transferSeveral(Socket &socket, const OpenFile &file, const Call &call) {
  long count = 0;
  for (mmsghdr &message :
       std::span(call.pointer<mmsghdr>(1), static_cast<unsigned>(call[2]))) {
    const long size = One(socket, file,
                          {{call[0], static_cast<long>(addressOf(&message)),
                            call[3] | (count > 0 ? MSG_DONTWAIT : 0)}});
    if (size < 0)
      return count > 0 ? count : size;
    message.msg_len = size;
    ++count;
  }
  return count;
}

constexpr auto services = std::to_array<Service>({
    {SYS_sendto, onSocket<sendTo>},
    {SYS_recvfrom, onSocket<receiveFrom>},
    {SYS_sendmsg, onSocket<sendMessage>},
    {SYS_recvmsg, onSocket<receiveMessage>},
    {SYS_sendmmsg, onSocket<transferSeveral<sendMessage>>},
    {SYS_recvmmsg, onSocket<transferSeveral<receiveMessage>>},
});

} // namespace

bool Socket::takesFrom(std::string_view address) const {
  return portOf(remote) == 0 || portOf(address) == 0 ||
         portOf(address) == portOf(remote);
}

void Socket::takeMessage(std::string_view bytes, std::string_view from) {
  if (type == SOCK_STREAM ? bytes.empty() : !takesFrom(from))
    return;
  announce(node, true, false);
  if (type == SOCK_STREAM) {
    if (!enqueue(node, bytes))
      endExecution(Ending::Abandoned);
    return;
  }
  from = asOwn(from);
  if (!hostOf(from).empty())
    bytes = bytes.substr(0, largestDatagram);
  const PacketHeader header{static_cast<std::uint32_t>(bytes.size()),
                            static_cast<std::uint32_t>(from.size())};
  if (!enqueue(node, bytesOf(header)) || !enqueue(node, from) ||
      !enqueue(node, bytes))
    endExecution(Ending::Abandoned);
}

/// The files' own room is not part of a snapshot, so this is kept as a record.
void Socket::restoreUnread(const SavedSocket &saved) {
  node.content = saved.unread;
  if (type == SOCK_STREAM)
    return;
  const PacketHeader header{
      static_cast<std::uint32_t>(saved.unread.size()),
      static_cast<std::uint32_t>(saved.unreadFrom.size())};
  auto *start = static_cast<char *>(
      allocateRecord(sizeof header + header.addressSize + header.size));
  std::size_t size = 0;
  for (const std::string_view part :
       {bytesOf(header), std::string_view(saved.unreadFrom), node.content})
    size += part.copy(start + size, part.size());
  node.content = {start, size};
}

long Socket::receivePacket(Receipt &receipt) {
  const auto [from, bytes] = firstPacket(node.content);
  const long count = scatter(bytes, receipt.parts);
  receipt.from = from;
  receipt.isCut = static_cast<std::size_t>(count) < bytes.size();
  if (!(receipt.flags & MSG_PEEK))
    dequeue(node, sizeof(PacketHeader) + from.size() + bytes.size());
  return receipt.flags & MSG_TRUNC ? static_cast<long>(bytes.size()) : count;
}

long Socket::receive(const OpenFile &file, Receipt &receipt) {
  const int flags = receipt.flags;
  if (flags & (MSG_ERRQUEUE | MSG_OOB))
    return flags & MSG_OOB ? -EINVAL : -EAGAIN;
  const bool mayWait = !(file.flags & O_NONBLOCK) && !(flags & MSG_DONTWAIT);
  if (node.content.empty()) {
    if (error != 0 && error != EPIPE)
      return -std::exchange(error, 0);
    if (hasInputEnded)
      return 0;
    if (hasConnections() && !isConnected)
      return family == AF_UNIX && type == SOCK_STREAM ? -EINVAL : -ENOTCONN;
    return waitToTransfer(mayWait, deadlineOfReceive());
  }
  if (type == SOCK_STREAM && (flags & MSG_WAITALL) && mayWait &&
      !hasInputEnded &&
      node.content.size() <
          std::min<std::uint64_t>(sizeOf(receipt.parts), bufferSize))
    if (const long result = waitToTransfer(true, deadlineOfReceive());
        result == suspended)
      return result;
  const bool wasFull = isFull();
  long count = 0;
  if (type != SOCK_STREAM) {
    count = receivePacket(receipt);
  } else {
    // Over TCP, that flag drops the bytes.
    count = (flags & MSG_TRUNC) && family != AF_UNIX
                ? static_cast<long>(
                      std::min(node.content.size(), sizeOf(receipt.parts)))
                : scatter(node.content, receipt.parts);
    dequeue(node, flags & MSG_PEEK ? 0 : count);
  }
  if (otherEnd && wasFull && !isFull())
    announce(otherEnd->node, false, true);
  return count;
}

bool Socket::isFull() const {
  return !isClosed && node.content.size() >= bufferSize;
}

long Socket::sendDatagram(std::string_view bytes, std::string_view to) {
  if (to.empty() && !isConnected)
    return family == AF_UNIX ? -ENOTCONN : -EDESTADDRREQ;
  // A socket for IPv6 takes both kinds.
  if (const long mistake = to.empty() || familyOf(asOwn(to)) == family
                               ? 0
                               : checkAddress(*this, to))
    return mistake;
  if (bytes.size() > (family == AF_UNIX ? bufferSize : largestDatagram))
    return -EMSGSIZE;
  const std::string_view destination = to.empty() ? remote : to;
  if (local.empty())
    bindIfNeeded(destination);
  Socket *receiver =
      to.empty() && otherEnd ? otherEnd : findReceiver(destination, type);
  if (receiver && receiver->isClosed)
    return -ECONNREFUSED;
  if (receiver)
    peers->passOn(*this, *receiver, bytes);
  else if (Peer *called = peers->peerAt(*this, destination))
    peers->hear(*called, bytes);
  else if (family == AF_UNIX)
    return refuseUnreached(ECONNREFUSED, describeAddress(destination));
  else
    refuse(0, describeAddress(destination));
  return static_cast<long>(bytes.size());
}

long Socket::send(const OpenFile &file, std::string_view bytes,
                  std::string_view to, int flags) {
  if (family == AF_NETLINK)
    return answerAsKernel(*this, bytes);
  if (error != 0 && error != EPIPE && family != AF_UNIX)
    return -std::exchange(error, 0);
  if (hasOutputEnded ||
      (type == SOCK_STREAM && !isConnected && family != AF_UNIX)) {
    error = error == EPIPE ? 0 : error;
    if (!(flags & MSG_NOSIGNAL) && type == SOCK_STREAM)
      raiseSignal(&currentThread(), SIGPIPE);
    return -EPIPE;
  }
  const bool mayWait = !(file.flags & O_NONBLOCK) && !(flags & MSG_DONTWAIT);
  if (otherEnd && otherEnd->isFull() && (hasConnections() || family == AF_UNIX))
    return waitToTransfer(mayWait);
  if (!hasConnections())
    return sendDatagram(bytes, to);
  if (!isConnected)
    return -ENOTCONN;
  // A write that may wait goes in whole, however long it is.
  if (otherEnd && !mayWait && type == SOCK_STREAM)
    bytes = bytes.substr(0, bufferSize);
  if (peer)
    peers->hear(*peer, bytes);
  else if (otherEnd && otherEnd->isClosed)
    takeReset();
  else if (otherEnd)
    peers->passOn(*this, *otherEnd, bytes);
  return static_cast<long>(bytes.size());
}

long Socket::read(const OpenFile &file, Parts parts) {
  Receipt receipt{parts};
  return sizeOf(parts) == 0 ? 0 : receive(file, receipt);
}

long Socket::write(const OpenFile &file, Parts parts) {
  return sendParts(*this, file, parts, {}, 0);
}

long Socket::writeOwn(const OpenFile &file, std::string_view bytes) {
  return send(file, bytes, {}, 0);
}

long Socket::control(const Call &call) {
  switch (static_cast<unsigned>(call[1])) {
  case FIONREAD:
    if (isListening)
      return -EINVAL;
    return store(call[2], static_cast<int>(
                              type == SOCK_STREAM || node.content.empty()
                                  ? node.content.size()
                                  : firstPacket(node.content).bytes.size()));
  case SIOCOUTQ:
  case SIOCATMARK:
    return store(call[2], 0);
  default:
    return describeInterfaces(call);
  }
}

int Socket::events() {
  constexpr int readable = POLLIN | POLLRDNORM;
  if (isListening)
    return nextCaller ? readable : 0;
  int events = node.content.empty() ? 0 : readable;
  if (!otherEnd || !otherEnd->isFull() || hasOutputEnded)
    events |= POLLOUT | POLLWRNORM;
  if (hasInputEnded)
    events |= readable | POLLRDHUP;
  if ((hasInputEnded && hasOutputEnded) || (hasConnections() && !isConnected))
    events |= POLLHUP;
  return events | (error != 0 ? POLLERR : 0);
}

std::span<const Service> messageServices() { return services; }

} // namespace invivo::sandbox
