// Plays the other ends of the guest's connections from a dialogue.
//
// The next step is taken when no thread can run, as by a client that waits for
// each answer. So each message is a read of its own, and nothing depends on a
// clock. Where the process talks to itself, the dialogue's messages take the
// place of those that it sends.
#pragma once

#include "sandbox/kernel/network/conversation.h"
#include "sandbox/kernel/network/echoes.h"
#include "sandbox/kernel/network/socket.h"
#include "sandbox/kernel/process/threads.h"

namespace invivo::sandbox {

struct Peer {
  /// In the dialogue. Modulo their count, it gives the recorded one that this
  /// is like.
  unsigned number = 0;
  Socket *socket = nullptr;
  std::string_view address;
  /// How far it has come among the recorded messages, and if it is the process
  /// itself, in the dialogue.
  std::size_t recordedAt = 0;
  std::size_t playedUpTo = 0;
  Peer *next = nullptr;
};

class Peers final : public Outside {
public:
  /// Both outlive this. It finds the sockets that were open at the snapshot.
  Peers(const Activity &recorded, std::string_view dialogue);

  /// In place of the recorded one. The steps so far have to be the same.
  void play(std::string_view steps, std::span<const std::uint32_t> trusted);
  /// The execution ends as AtInput before it looks at a step from there on.
  std::size_t awaitedOffset = SIZE_MAX;
  /// How much of the dialogue has been played.
  std::size_t offset() const { return playedUpTo; }

  bool actWhileIdle() override;
  void notePollInVain() override;

  /// It has begun to listen, or to take datagrams.
  void noteServing(Socket &socket) const;
  /// For the new end of a pair.
  void offerToChild(Socket &socket);
  bool answersAt(const Socket &socket, std::string_view address) const;
  /// The one that the socket talks to there, which may be new; or null.
  Peer *peerAt(Socket &socket, std::string_view address);
  void hear(Peer &peer, std::string_view bytes);
  /// From one of the guest's sockets to another.
  void passOn(Socket &from, Socket &to, std::string_view bytes);

  Conversation conversation;

private:
  enum class Outcome : std::uint8_t { Taken, NotYet, UsedUp };

  const SavedPeer &modelOf(unsigned number) const {
    return recorded.peers[number % recorded.peers.size()];
  }
  bool isCalleeAt(unsigned number, const Socket &socket,
                  std::string_view address) const;
  bool isTrusted(unsigned number) const;
  Peer *find(unsigned number) const;
  Peer &add(unsigned number, Socket &socket, std::string_view address);
  Peer *call(unsigned number);
  void addTap(Socket &socket);
  const SavedMessage *nextRecorded(Peer &peer, Verb verb) const;
  bool canReachGuest() const;
  void lookAt(std::size_t at) const;
  Outcome takeNextStep(bool mayPutOff);
  void carryOut(const DialogueStep &step, Peer &peer);

  const Activity &recorded;
  std::string_view dialogue;
  std::span<const std::uint32_t> trustedPeers;
  std::size_t playedUpTo = 0;
  Peer *first = nullptr;
  std::uint64_t pausedUntil = 0;
  /// Since the last step.
  unsigned timeJumps = 0;
  unsigned pollsInVain = 0;
  Echoes echoes;
};

inline constinit Peers *peers = nullptr;

} // namespace invivo::sandbox
