// What went on beside a snapshot's call: the other threads, the descriptors
// that are no files, and the traffic with the process's peers from then on.
#pragma once

#include "typesys/inputs/dialogue_steps.h"
#include "typesys/support/address.h"
#include "typesys/support/fields.h"

#include <array>
#include <map>
#include <string>
#include <vector>

namespace invivo {

/// In place of a descriptor.
inline constexpr std::int32_t noDescriptor = -1;

/// One that was in a system call is about to make it again.
struct SavedThread {
  std::int32_t id = 0;
  bool wasInCall = false;
  /// In the order of ucontext_t, from r8 to the flags.
  std::array<std::uint64_t, 18> registers{};
  Address threadPointer = 0;
  std::uint64_t blockedSignals = 0;
  /// As fxsave writes it.
  std::array<std::uint8_t, 512> floatingPoint{};
  /// The parts of AVX and AVX-512 that are in use, by xsave's numbers.
  std::map<std::uint32_t, std::string> vectors;
};

/// A descriptor that only tells of events.
struct SavedNotifier {
  enum class Kind : std::uint8_t { Epoll, Counter, Timer, Signals, Files };
  struct Interest {
    std::int32_t descriptor = 0;
    std::uint32_t events = 0;
    std::uint64_t data = 0;
  };

  std::int32_t descriptor = 0;
  Kind kind = Kind::Epoll;
  /// A counter's count, a timer's ticks, or the mask of signals.
  std::uint64_t value = 0;
  bool isSemaphore = false;
  std::int32_t clock = 0;
  /// In nanoseconds; `delay` is 0 for a timer that is off.
  std::uint64_t delay = 0;
  std::uint64_t interval = 0;
  std::vector<Interest> interests;
};

/// Addresses are the bytes of a struct sockaddr, or empty.
struct SavedSocket {
  struct Option {
    std::int32_t level = 0;
    std::int32_t name = 0;
    std::string value;
  };

  std::int32_t descriptor = 0;
  std::int32_t family = 0;
  std::int32_t type = 0;
  bool isListening = false;
  bool isConnected = false;
  /// Nothing comes after `unread`.
  bool hasEnded = false;
  std::string local;
  std::string remote;
  /// If the process has that too.
  std::int32_t otherEnd = noDescriptor;
  /// What had arrived; of datagrams, only the first.
  std::string unread;
  std::string unreadFrom;
  std::vector<Option> options;
};

struct SavedPeer {
  enum class Role : std::uint8_t {
    /// It turns to the process's address `local`. With an ordinal, the kernel
    /// chose that port, in the process's so-manyth request for one.
    Caller,
    /// The process turns to it.
    Callee,
    /// A child, which writes to this end of a pair. Ends are counted from 1.
    Child,
    /// The process itself, as it writes to that end of a pair.
    PairEnd,
    /// The process itself, as it writes to an address of its own. These come in
    /// the order of their first messages.
    Itself,
  };

  Role role = Role::Caller;
  std::int32_t type = 0;
  std::string local;
  std::string remote;
  std::uint32_t ordinal = 0;
  /// Of its socket, if that is open at the snapshot.
  std::int32_t descriptor = noDescriptor;
  /// For a pair: the return address of the call that made it.
  Address madeAt = 0;

  bool isOwn() const { return role >= Role::PairEnd; }
};

struct SavedMessage {
  /// No more of a reply is kept.
  static constexpr std::size_t longestReply = 1024;

  Verb verb = Verb::Send;
  std::uint32_t peer = 0;
  std::string bytes;
};
INVIVO_FIELDS(SavedMessage, v.verb, v.peer, v.bytes)

struct Activity {
  /// With it, `threads` are all but the calling one.
  bool hasAllThreads = false;
  bool startsThreads = false;
  std::vector<SavedThread> threads;
  std::vector<SavedNotifier> notifiers;
  std::vector<SavedSocket> sockets;
  /// At most `mostPeers`.
  std::vector<SavedPeer> peers;
  std::vector<SavedMessage> messages;
  /// The way to the process that got the messages: for each generation, how
  /// many forks come before the one that leads there.
  std::vector<std::uint32_t> forks;
};

/// Whether clients turn to it with messages.
bool isServer(const Activity &activity);

/// The messages of all peers but those, as an input has them.
std::string dialogueOf(const Activity &activity,
                       const std::vector<std::uint32_t> &leftOut = {});

} // namespace invivo
