#include "capture/collector/activity/traffic.h"

#include "capture/image/socket_address.h"
#include <unistd.h>

namespace invivo {
namespace {

using PeerRole = SavedPeer::Role;

constexpr std::uint64_t mostTrafficBytes = 64 * megabyte;

/// The C library turns to files where these do not answer.
bool isNameService(const std::string &address) {
  return std::ranges::any_of(
      std::array{"/var/run/nscd/", "/run/nscd/", "/run/systemd/"},
      [&](const char *folder) { return nameOf(address).starts_with(folder); });
}

} // namespace

Traffic::Socket *Traffic::find(SocketId id) {
  const auto found = sockets.find(id);
  return found == sockets.end() ? nullptr : &found->second;
}

void Traffic::noteSocket(int process, SocketId id, int family, int type) {
  type &= ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
  if ((family == AF_INET || family == AF_INET6 || family == AF_UNIX) &&
      (type == SOCK_STREAM || type == SOCK_DGRAM || type == SOCK_SEQPACKET))
    sockets[id] = {process, type};
}

void Traffic::notePair(int process, std::array<SocketId, 2> ends, int type,
                       Address caller) {
  Process &own = processes[process];
  own.hasSockets = true;
  for (const int side : {0, 1})
    sockets[ends.at(side)] = {.process = process,
                              .type = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC),
                              .isInner = true,
                              .ordinal = ++own.pairEnds,
                              .madeAt = caller,
                              .otherEnd = ends.at(1 - side)};
}

void Traffic::noteOpen(int process, const std::vector<OpenSocket> &open) {
  for (const OpenSocket &one : open) {
    const bool isNew = !knows(one.id);
    if (isNew && one.peerProcess != getpid())
      noteSocket(process, one.id, one.family, one.type);
    Socket *socket = find(one.id);
    if (!socket)
      continue;
    processes[process].hasSockets = true;
    socket->local = one.local;
    socket->remote = one.remote;
    socket->isListening = one.isListening;
    socket->isInner |= one.otherEnd != noDescriptor;
    if (one.isListening || one.type == SOCK_DGRAM)
      bound.insert(one.id);
    if (!isNew || socket->isInner || !one.isConnected || one.type == SOCK_DGRAM)
      continue;
    const auto listener = std::ranges::find_if(open, [&](const auto &other) {
      return other.isListening && leadsTo(one.local, other.local);
    });
    if (listener != open.end())
      socket->local = listener->local;
    peerAt(process, one.id, {},
           listener == open.end() ? PeerRole::Callee : PeerRole::Caller);
  }
}

void Traffic::noteBind(int process, SocketId id, const std::string &address) {
  Socket *socket = find(id);
  if (!socket)
    return;
  processes[process].hasSockets = true;
  socket->local = address;
  if (!hostOf(address).empty() && portOf(address) == 0)
    socket->ordinal = ++processes[process].chosenPorts;
  bound.insert(id);
}

void Traffic::noteName(SocketId id, const std::string &address) {
  if (Socket *socket = find(id); socket && bound.contains(id) &&
                                 portOf(socket->local) == 0 &&
                                 portOf(address) != 0)
    socket->local = address;
}

void Traffic::noteListen(SocketId id) {
  if (Socket *socket = find(id))
    socket->isListening = true;
}

void Traffic::noteDestination(int process, SocketId id,
                              const std::string &address, bool connects) {
  Socket *socket = find(id);
  if (!socket || (!connects && socket->type != SOCK_DGRAM))
    return;
  if (isNameService(address))
    return forget(id);
  processes[process].hasSockets = true;
  if (connects)
    socket->remote = address;
  // A program may call again to learn how its connection has fared.
  if (socket->isInner && socket->type != SOCK_DGRAM)
    return;
  for (const SocketId own : bound)
    if (Socket *other = find(own);
        other && other->process == process && other->type == socket->type &&
        leadsTo(address, other->local) &&
        (other->isListening || other->type == SOCK_DGRAM)) {
      socket->isInner = true;
      other->isInner |= !other->isListening;
      ++other->ownCallers;
    }
}

void Traffic::noteConnected(int process, SocketId id) {
  if (const Socket *socket = find(id); socket && socket->type != SOCK_DGRAM)
    peerAt(process, id, {}, PeerRole::Callee);
}

void Traffic::noteAccept(int process, SocketId listenerId, SocketId id,
                         const std::string &from) {
  Socket *listener = find(listenerId);
  if (!listener)
    return;
  const bool isInner = listener->ownCallers > 0;
  listener->ownCallers -= isInner ? 1 : 0;
  sockets[id] = {.process = process,
                 .type = listener->type,
                 .local = listener->local,
                 .remote = from,
                 .isInner = isInner,
                 .ordinal = listener->ordinal};
  if (const auto peer = peerAt(process, id, {}, PeerRole::Caller))
    add({{Verb::Send, *peer}, process, true});
}

std::uint32_t Traffic::addPeer(int process, SocketId id, PeerRole role,
                               const std::string &remote) {
  const Socket &socket = sockets.at(id);
  peers.push_back({{.role = role,
                    .type = socket.type,
                    .local = socket.local,
                    .remote = remote,
                    .ordinal = socket.ordinal,
                    .madeAt = socket.madeAt},
                   process,
                   id,
                   messages.size()});
  size += sizeof(Peer);
  return peers.size() - 1;
}

std::optional<std::uint32_t> Traffic::peerAt(int process, SocketId id,
                                             const std::string &address,
                                             PeerRole role) {
  Socket *socket = find(id);
  if (!socket || isFull)
    return std::nullopt;
  if (socket->isInner) {
    // The other end of a pair may be in another process by now.
    const Socket *other = find(socket->otherEnd);
    const bool isForked =
        socket->process != process || processes[process].forks > 0;
    if (!other || !isForked || other->lastSender == process)
      return std::nullopt;
    role = PeerRole::Child;
  }
  const bool hasOne = socket->type != SOCK_DGRAM || socket->isInner;
  const std::string &remote =
      hasOne || address.empty() ? socket->remote : address;
  const auto [entry, isNew] = socket->peers.try_emplace(
      hasOne ? ""
             : fmt::format("{} {}{}", portOf(remote), hostOf(remote),
                           nameOf(remote)));
  if (isNew)
    entry->second = addPeer(process, id, role, remote);
  return entry->second;
}

void Traffic::add(Message message) {
  size += sizeof message + message.bytes.size();
  isFull |= size > mostTrafficBytes;
  if (isFull)
    return;
  std::size_t &last = processes[message.process].lastMessage;
  if (last < messages.size() && messages[last].mayGoOn &&
      messages[last].peer == message.peer && message.verb == Verb::Send) {
    messages[last].bytes += message.bytes;
    messages[last].mayGoOn = message.mayGoOn;
  } else {
    last = messages.size();
    messages.push_back(std::move(message));
  }
}

Traffic::Position Traffic::unfinishedMessage(int process) const {
  const std::size_t last = processes.at(process).lastMessage;
  return last < messages.size() ? Position{last, messages[last].bytes.size()}
                                : Position();
}

std::size_t Traffic::wantedOfSend(SocketId id) const {
  return sockets.at(id).isInner && !isFull ? megabyte
                                           : SavedMessage::longestReply;
}

void Traffic::noteSend(int process, SocketId id, const std::string &to,
                       std::string bytes) {
  Socket *socket = find(id);
  if (!socket || isFull)
    return;
  socket->lastSender = process;
  if (!socket->isInner) {
    if (const auto peer = peerAt(process, id, to, PeerRole::Callee))
      add({{Verb::Reply, *peer, std::move(bytes)}, process});
    return;
  }
  if (!socket->ownPeer)
    socket->ownPeer = addPeer(
        process, id,
        socket->otherEnd != 0 ? PeerRole::PairEnd : PeerRole::Itself, {});
  add({{Verb::Send, *socket->ownPeer, std::move(bytes)}, process});
}

void Traffic::noteReceive(int process, SocketId id, const std::string &from,
                          std::string bytes, bool hasFilledBuffer) {
  const Socket *socket = find(id);
  if (!socket)
    return;
  std::string &latest = received[process];
  if (latest.size() > megabyte)
    latest.erase(0, latest.size() - megabyte / 2);
  latest += bytes;
  const bool isDatagram = socket->type == SOCK_DGRAM;
  const Verb verb = bytes.empty() && !isDatagram ? Verb::Close : Verb::Send;
  if (const auto peer =
          peerAt(process, id, from,
                 isDatagram && socket->remote.empty() ? PeerRole::Caller
                                                      : PeerRole::Callee))
    add({{verb, *peer, std::move(bytes)},
         process,
         hasFilledBuffer && socket->type == SOCK_STREAM});
}

void Traffic::noteReset(int process, SocketId id) {
  if (const Socket *socket = find(id); socket && socket->peers.contains(""))
    add({{Verb::Reset, socket->peers.at("")}, process});
}

void Traffic::noteFork(int process, int child) {
  Process &parent = processes[process];
  Process &own = processes[child];
  own.parent = process;
  own.olderSiblings = parent.forks++;
  own.since = messages.size();
  own.pairEnds += parent.pairEnds;
  own.chosenPorts += parent.chosenPorts;
  own.hasSockets |= parent.hasSockets;
}

} // namespace invivo
