// The guest's sockets. The other end of one is another of them, or a peer that
// the input plays. No real socket is ever opened.
#pragma once

#include "capture/image/activity.h"
#include "capture/image/socket_address.h"
#include "sandbox/kernel/files/special.h"

namespace invivo::sandbox {

struct Peer;

struct SocketOption {
  int level = 0;
  int name = 0;
  std::string_view value;
  SocketOption *next = nullptr;
};

/// What a call that receives is given, and learns.
struct Receipt {
  Parts parts;
  int flags = 0;
  std::string_view from;
  bool isCut = false;
};

/// What has arrived is the content of its node. Addresses are the bytes of a
/// struct sockaddr, or empty.
class Socket final : public Special {
public:
  static constexpr Kind ownKind = Kind::Socket;
  /// Linux's usual.
  static constexpr int bufferSize = 212'992;

  Socket(Node &node, int family, int type);

  long read(const OpenFile &file, Parts parts) override;
  long write(const OpenFile &file, Parts parts) override;
  long writeOwn(const OpenFile &file, std::string_view bytes) override;
  long control(const Call &call) override;
  int events() override;
  void close() override;

  long receive(const OpenFile &file, Receipt &receipt);
  long send(const OpenFile &file, std::string_view bytes, std::string_view to,
            int flags);

  /// A connected one has datagrams from its peer alone.
  bool takesFrom(std::string_view address) const;
  /// These three are the other end's doing.
  void takeMessage(std::string_view bytes, std::string_view from);
  void takeEnd();
  void takeReset();

  /// For a listener. Returns the end that `accept` will give.
  Socket &addCaller(std::string_view from, std::string_view to);
  /// A socket for IPv6 sees an address of IPv4 in its own form.
  std::string_view asOwn(std::string_view address) const;
  void restoreUnread(const SavedSocket &saved);
  /// Gives it a port, unless it has one.
  void bindIfNeeded(std::string_view destination);

  bool hasConnections() const {
    return type == SOCK_STREAM || type == SOCK_SEQPACKET;
  }
  /// Empty if it was not set.
  std::string_view option(int level, int name) const;
  bool isSet(int level, int name) const;
  void setOption(int level, int name, std::string_view value);
  std::uint64_t deadlineOfReceive() const;

  const int family;
  const int type;
  std::string_view local;
  std::string_view remote;
  /// The file that names a Unix socket.
  const Node *file = nullptr;
  /// As in SavedPeer: for a port that the kernel chose, or the end of a pair.
  std::uint32_t ordinal = 0;
  bool isPaired = false;
  bool isListening = false;
  bool isConnected = false;
  /// `connect` has yet to say so.
  bool isConnecting = false;
  /// A recorded peer has turned to its address.
  bool isCalled = false;
  bool hasInputEnded = false;
  bool hasOutputEnded = false;
  bool isClosed = false;
  /// For the next call to report.
  int error = 0;

  Socket *otherEnd = nullptr;
  Peer *peer = nullptr;
  /// Where the input stands in for what it sends to the process itself.
  bool isTapKnown = false;
  Peer *tap = nullptr;

  /// A listener's queue goes on through those that wait in it.
  Socket *nextCaller = nullptr;
  /// Among those that are open.
  Socket *next = nullptr;

private:
  long receivePacket(Receipt &receipt);
  long sendDatagram(std::string_view bytes, std::string_view to);
  bool isFull() const;

  SocketOption *options = nullptr;
};

struct Network {
  Socket *sockets = nullptr;
  std::uint32_t ports = 0;
  /// What SavedPeer::ordinal counts.
  std::uint32_t requestedPorts = 0;
  std::uint32_t pairEnds = 0;
  /// For a message in several parts.
  Node *gathered = nullptr;
};

inline constinit Network *network = nullptr;

Socket &makeSocket(int family, int type);
void restoreSockets(std::span<const SavedSocket> all);

template <class Test> Socket *findSocket(Test test) {
  Socket *socket = network->sockets;
  while (socket && !test(*socket))
    socket = socket->next;
  return socket;
}

/// The guest's own socket that a connection or a datagram would come to, or
/// null.
Socket *findReceiver(std::string_view destination, int type);

/// Which any peer has too.
ucred ownCredentials();

/// For a call whose first argument is a socket.
long notSocket(int descriptor);
template <long Serve(Socket &, const OpenFile &, const Call &)>
long onSocket(const Call &call) {
  const OpenFile *file = usableFileOf(call.integer(0));
  auto *socket = specialOf<Socket>(file);
  return socket ? Serve(*socket, *file, call) : notSocket(call.integer(0));
}

/// In the guest's memory.
std::string_view fetchAddress(long start, long size);
/// `size` points to the room, and gets the address's size. Returns 0 or -errno.
long storeAddress(std::string_view address, long start, long size);
/// 0 if the socket can use it, or else -errno.
long checkAddress(const Socket &socket, std::string_view address);

/// A copy that lasts for the execution.
std::string_view withPort(std::string_view address, unsigned port);
/// That address, but on the loopback interface if it is a wildcard.
std::string_view withHost(std::string_view address);
/// As text that lasts for the execution.
std::string_view describeAddress(std::string_view address);
/// The wildcard, with no port.
std::string_view emptyAddress(int family);

template <class T> std::string_view bytesOf(const T &value) {
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

} // namespace invivo::sandbox
