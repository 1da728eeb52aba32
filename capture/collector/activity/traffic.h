// What the traced processes have done with their sockets, in one order.
#pragma once

#include "capture/collector/activity/open_descriptors.h"

#include <optional>

namespace invivo {

class Traffic {
public:
  struct Peer : SavedPeer {
    int process = 0;
    SocketId socket = 0;
    /// How many messages had come before it.
    std::size_t since = 0;
  };

  struct Message : SavedMessage {
    int process = 0;
    /// The read filled its buffer, so the next may only be the rest.
    bool mayGoOn = false;
  };

  struct Process {
    int parent = 0;
    /// How many forks its parent had made, and how many messages had come.
    std::uint32_t olderSiblings = 0;
    std::size_t since = 0;
    std::uint32_t forks = 0;
    /// These two go on from the parent's.
    std::uint32_t pairEnds = 0;
    std::uint32_t chosenPorts = 0;
    std::uint32_t startedThreads = 0;
    bool hasSockets = false;
    std::size_t lastMessage = SIZE_MAX;
  };

  /// All of these pass over a socket that they do not know.
  void noteSocket(int process, SocketId id, int family, int type);
  void notePair(int process, std::array<SocketId, 2> ends, int type,
                Address caller);
  void noteOpen(int process, const std::vector<OpenSocket> &open);
  void forget(SocketId id) { sockets.erase(id); }
  void noteBind(int process, SocketId id, const std::string &address);
  /// It has asked for the port that it was given.
  void noteName(SocketId id, const std::string &address);
  void noteListen(SocketId id);
  /// Before the call, as another thread may see its effect first.
  void noteDestination(int process, SocketId id, const std::string &address,
                       bool connects);
  void noteConnected(int process, SocketId id);
  void noteAccept(int process, SocketId listener, SocketId id,
                  const std::string &from);
  /// An address is empty where the call has none.
  void noteSend(int process, SocketId id, const std::string &to,
                std::string bytes);
  void noteReceive(int process, SocketId id, const std::string &from,
                   std::string bytes, bool hasFilledBuffer);
  void noteReset(int process, SocketId id);
  void noteFork(int process, int child);

  struct Position {
    std::size_t message = SIZE_MAX;
    std::size_t offset = 0;
  };
  /// The end of the message that the process's next read may add to.
  Position unfinishedMessage(int process) const;

  /// How much of a send is worth reading.
  std::size_t wantedOfSend(SocketId id) const;
  bool knows(SocketId id) const { return sockets.contains(id); }

  std::vector<Peer> peers;
  std::vector<Message> messages;
  std::map<int, Process> processes;
  /// The latest from outside, by process.
  std::map<int, std::string> received;
  /// Later messages were left out.
  bool isFull = false;

private:
  struct Socket {
    int process = 0;
    int type = 0;
    std::string local;
    std::string remote;
    bool isListening = false;
    /// Its traffic stays within the process.
    bool isInner = false;
    /// As in SavedPeer.
    std::uint32_t ordinal = 0;
    Address madeAt = 0;
    /// For a pair.
    SocketId otherEnd = 0;
    int lastSender = 0;
    /// The process's own connections that are yet to be accepted.
    unsigned ownCallers = 0;
    /// A connection has one, under no address.
    std::map<std::string, std::uint32_t> peers;
    /// The process itself, as it writes here.
    std::optional<std::uint32_t> ownPeer;
  };

  Socket *find(SocketId id);
  std::uint32_t addPeer(int process, SocketId id, SavedPeer::Role role,
                        const std::string &remote);
  /// It gets that role if it is new.
  std::optional<std::uint32_t> peerAt(int process, SocketId id,
                                      const std::string &address,
                                      SavedPeer::Role role);
  void add(Message message);

  std::map<SocketId, Socket> sockets;
  std::set<SocketId> bound;
  std::uint64_t size = 0;
};

} // namespace invivo
