#include "sandbox/kernel/network/peers.h"
#include "sandbox/guest/variations.h"

#include <algorithm>

namespace invivo::sandbox {
namespace {

using PeerRole = SavedPeer::Role;

/// A thread that sleeps no longer than this may be at work on the last message.
constexpr std::uint64_t shortSleep = billion / 10;
/// How often time passes for that, and then for a step that cannot be taken
/// yet.
constexpr unsigned jumpsForSleep = 4;
constexpr unsigned jumpsForStep = 8;
/// The rest of a pause then passes at once, as if the machine had stalled.
constexpr unsigned jumpsForPause = 128;
/// For a guest that never waits: before the next step, and after the last.
constexpr unsigned pollsForStep = 16;
constexpr unsigned pollsForEnd = 256;

bool isTurnedTo(const SavedPeer &caller, const Socket &socket) {
  return caller.role == PeerRole::Caller && caller.type == socket.type &&
         !socket.local.empty() &&
         (socket.isListening || !socket.hasConnections()) &&
         (caller.ordinal != 0
              ? !socket.isPaired && caller.ordinal == socket.ordinal
              : isSameAddress(caller.local, socket.local));
}

/// A server need not have asked for it in the real run.
std::string_view callersAddress(const SavedPeer &model, const Socket &called,
                                unsigned number) {
  constexpr unsigned usualPort = 40'000;
  if (called.family == AF_UNIX)
    return model.remote;
  return hostOf(model.remote).empty()
             ? withPort(withHost(called.local), usualPort + number)
             : model.remote;
}

} // namespace

Peers::Peers(const Activity &recorded, std::string_view dialogue)
    : recorded(recorded), dialogue(dialogue) {
  for (Socket *socket = network->sockets; socket; socket = socket->next)
    noteServing(*socket);
  for (unsigned i = 0; i < recorded.peers.size(); ++i)
    if (auto *socket = specialOf<Socket>(fileOf(recorded.peers[i].descriptor)))
      add(i, *socket, recorded.peers[i].remote);
}

void Peers::play(std::string_view steps,
                 std::span<const std::uint32_t> trusted) {
  dialogue = steps;
  trustedPeers = trusted;
  threads->followsSchedule = playedUpTo > 0;
}

bool Peers::isTrusted(unsigned number) const {
  return std::ranges::count(trustedPeers, number % recorded.peers.size()) > 0;
}

Peer *Peers::find(unsigned number) const {
  Peer *peer = first;
  while (peer && peer->number != number)
    peer = peer->next;
  return peer;
}

Peer &Peers::add(unsigned number, Socket &socket, std::string_view address) {
  first = &make(Peer{number, &socket, address, 0, 0, first});
  if (modelOf(number).isOwn())
    socket.tap = first;
  else if (socket.hasConnections())
    socket.peer = first;
  return *first;
}

void Peers::noteServing(Socket &socket) const {
  socket.isCalled = std::ranges::any_of(
      recorded.peers, [&](const auto &one) { return isTurnedTo(one, socket); });
}

void Peers::offerToChild(Socket &socket) {
  for (unsigned i = 0; i < recorded.peers.size(); ++i)
    if (recorded.peers[i].role == PeerRole::Child &&
        recorded.peers[i].ordinal == socket.ordinal)
      add(i, socket, {});
}

bool Peers::isCalleeAt(unsigned number, const Socket &socket,
                       std::string_view address) const {
  const SavedPeer &model = modelOf(number);
  return model.role == PeerRole::Callee && model.type == socket.type &&
         isSameAddress(model.remote, address) && !find(number);
}

bool Peers::answersAt(const Socket &socket, std::string_view address) const {
  for (unsigned i = 0; i < mostPeers && !recorded.peers.empty(); ++i)
    if (isCalleeAt(i, socket, address))
      return true;
  return false;
}

Peer *Peers::peerAt(Socket &socket, std::string_view address) {
  for (Peer *peer = first; peer; peer = peer->next)
    if (peer->socket == &socket && peer != socket.tap &&
        isSameAddress(peer->address, address))
      return peer;
  for (unsigned i = 0; i < mostPeers && !recorded.peers.empty(); ++i)
    if (isCalleeAt(i, socket, address))
      return &add(i, socket, modelOf(i).remote);
  return nullptr;
}

/// Null if nothing is there to be called yet.
Peer *Peers::call(unsigned number) {
  const SavedPeer &model = modelOf(number);
  // Of several on one port, those that are connected have their peers.
  Socket *called = findSocket([&](const Socket &one) {
    return isTurnedTo(model, one) && !one.isConnected;
  });
  if (!called)
    called =
        findSocket([&](const Socket &one) { return isTurnedTo(model, one); });
  if (!called)
    return nullptr;
  std::string_view from = callersAddress(model, *called, number);
  // Each further peer like a recorded one has a port of its own.
  if (const unsigned copy = number / recorded.peers.size();
      copy > 0 && portOf(from) != 0)
    from = withPort(from, 1024 + (portOf(from) + copy) % 60'000);
  return &add(number,
              called->hasConnections()
                  ? called->addCaller(from, withHost(called->local))
                  : *called,
              from);
}

const SavedMessage *Peers::nextRecorded(Peer &peer, Verb verb) const {
  const std::vector<SavedMessage> &all = recorded.messages;
  while (peer.recordedAt < all.size())
    if (const SavedMessage &message = all[peer.recordedAt++];
        message.verb == verb &&
        message.peer == peer.number % recorded.peers.size())
      return &message;
  return nullptr;
}

void Peers::hear(Peer &peer, std::string_view bytes) {
  if (const SavedMessage *before = nextRecorded(peer, Verb::Reply))
    echoes.compare(before->bytes, bytes);
  conversation.add({Verb::Reply, peer.number, bytes});
}

void Peers::addTap(Socket &socket) {
  for (unsigned i = 0; i < recorded.peers.size(); ++i)
    if (const SavedPeer &model = recorded.peers[i];
        !find(i) && (socket.isPaired ? model.role == PeerRole::PairEnd &&
                                           model.ordinal == socket.ordinal
                                     : model.role == PeerRole::Itself &&
                                           model.type == socket.type)) {
      add(i, socket, {});
      return;
    }
}

void Peers::passOn(Socket &from, Socket &to, std::string_view bytes) {
  if (!std::exchange(from.isTapKnown, true))
    addTap(from);
  const std::string_view sender = withHost(from.local);
  Peer *tap = from.tap && !isTrusted(from.tap->number) ? from.tap : nullptr;
  if (tap)
    lookAt(SIZE_MAX - 1);
  const SavedMessage *usual = tap ? nextRecorded(*tap, Verb::Send) : nullptr;
  if (!usual)
    return to.takeMessage(bytes, sender);
  // The last that it sends brings all that the dialogue has beyond those.
  Peer ahead = *tap;
  const bool isLast = !nextRecorded(ahead, Verb::Send);
  for (std::string_view rest = dialogue.substr(tap->playedUpTo);
       !rest.empty();) {
    DialogueStep step = takeStep(rest);
    tap->playedUpTo = dialogue.size() - rest.size();
    if (step.peer != tap->number || step.verb == Verb::Wait || to.hasInputEnded)
      continue;
    // What is left as it was may depend on chance, as a handshake does.
    if (step.verb == Verb::Send && step.bytes == usual->bytes)
      step.bytes = bytes;
    conversation.add(step);
    if (step.verb == Verb::Send)
      to.takeMessage(step.bytes, sender);
    else if (to.hasConnections())
      to.takeEnd();
    if (!isLast)
      return;
  }
}

void Peers::lookAt(std::size_t at) const {
  if (at >= awaitedOffset)
    endExecution(Ending::AtInput);
  threads->followsSchedule = true;
  variations.noteInput();
}

void Peers::carryOut(const DialogueStep &step, Peer &peer) {
  Socket &socket = *peer.socket;
  if (step.verb == Verb::Send) {
    const std::string_view bytes = echoes.applyTo(step.bytes);
    socket.takeMessage(bytes, peer.address);
    return conversation.add({step.verb, step.peer, bytes});
  }
  if (step.verb == Verb::Close)
    socket.takeEnd();
  else
    socket.takeReset();
  conversation.add(step);
}

Peers::Outcome Peers::takeNextStep(bool mayPutOff) {
  for (;;) {
    lookAt(playedUpTo);
    std::string_view rest = dialogue.substr(playedUpTo);
    if (rest.empty())
      return Outcome::UsedUp;
    const DialogueStep step = takeStep(rest);
    Peer *peer = nullptr;
    if (step.verb == Verb::Wait) {
      pausedUntil = process->elapsedNanoseconds + step.peer * billion;
      conversation.add(step);
    } else if (!modelOf(step.peer).isOwn() && !isTrusted(step.peer)) {
      peer = find(step.peer);
      // A caller that has hung up may call again.
      if (step.verb == Verb::Send &&
          modelOf(step.peer).role == PeerRole::Caller &&
          (!peer || peer->socket->hasInputEnded))
        peer = call(step.peer);
      if (!peer && mayPutOff && step.verb == Verb::Send)
        return Outcome::NotYet;
    }
    playedUpTo = dialogue.size() - rest.size();
    const bool isHeard =
        peer && !peer->socket->isClosed &&
        (!peer->socket->hasInputEnded ||
         (step.verb == Verb::Reset && !peer->socket->hasOutputEnded)) &&
        (step.verb == Verb::Send || peer->socket->hasConnections());
    if (isHeard)
      carryOut(step, *peer);
    if (isHeard || step.verb == Verb::Wait) {
      timeJumps = pollsInVain = 0;
      return Outcome::Taken;
    }
  }
}

bool Peers::canReachGuest() const {
  for (const Peer *peer = first; peer; peer = peer->next)
    if (peer != peer->socket->tap && !peer->socket->isClosed)
      return true;
  return findSocket([](const Socket &one) { return one.isCalled; });
}

bool Peers::actWhileIdle() {
  const Waits waits = surveyWaits();
  if (!canReachGuest()) {
    // So is a server that nobody calls, whatever timers it has, and a program
    // whose changed messages get no answer.
    if (network->sockets && waits.onDescriptors &&
        (threads->idleWaits > mostIdleWaits ||
         (waits.deadline == never && !recorded.peers.empty())))
      endAsIdle();
    return false;
  }
  std::uint64_t &now = process->elapsedNanoseconds;
  if (now < pausedUntil) {
    if (waits.deadline < pausedUntil && ++timeJumps < jumpsForPause)
      return false;
    timeJumps = 0;
    now = pausedUntil;
    return true;
  }
  const bool hasDeadline = waits.deadline != never;
  if (timeJumps < jumpsForSleep &&
      (waits.onDescriptors ? waits.endOfSleep <= now + shortSleep
                           : hasDeadline)) {
    ++timeJumps;
    return false;
  }
  const Outcome outcome = takeNextStep(hasDeadline && timeJumps < jumpsForStep);
  if (outcome == Outcome::UsedUp &&
      (waits.onDescriptors || pollsInVain > 0 || !hasDeadline))
    endAsIdle();
  timeJumps += outcome == Outcome::NotYet ? 1 : 0;
  return outcome == Outcome::Taken;
}

void Peers::notePollInVain() {
  if (!canReachGuest() || canAnotherRun())
    return;
  if (pollsInVain >= pollsForStep) {
    process->elapsedNanoseconds =
        std::max(process->elapsedNanoseconds, pausedUntil);
    if (takeNextStep(pollsInVain < pollsForEnd) == Outcome::Taken)
      return;
    if (pollsInVain >= pollsForEnd)
      endAsIdle();
  }
  ++pollsInVain;
}

} // namespace invivo::sandbox
