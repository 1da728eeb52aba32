#include "tools/engine/planning/peer_fields.h"

#include "capture/collector/code/library_scope.h"
#include "capture/image/queries/native_symbols.h"
#include "typesys/inputs/dialogue.h"

namespace invivo {
namespace {

const Activity &activityOf(const Target &target) {
  return target.image->surroundingsOf(target.snapshot()).activity;
}

bool isHostsCode(const Target &target, Address address) {
  const Image &image = *target.image;
  const Snapshot &snapshot = target.snapshot();
  const std::string name =
      NativeSymbols(image, snapshot).describe(address).function;
  const LibraryScope library(image, snapshot);
  return std::ranges::any_of(snapshot.files, [&](const LoadedFile &file) {
    return std::ranges::any_of(image.sourceFiles[file.source].functions,
                               [&](const DefinedFunction &function) {
                                 return function.linkageName == name &&
                                        library.host.hasFile(function.file);
                               });
  });
}

bool holdsPointer(const Snapshot &snapshot, const SavedMessage &message) {
  constexpr std::size_t longestNote = 64;
  for (std::size_t at = 0; message.bytes.size() <= longestNote &&
                           at + sizeof(Address) <= message.bytes.size();
       at += sizeof(Address)) {
    Address word = 0;
    message.bytes.copy(reinterpret_cast<char *>(&word), sizeof word, at);
    // Where Linux puts programs, libraries and mappings.
    if (const Address top = word >> 40; snapshot.mappingAt(word) ||
                                        top == 0x55 || top == 0x56 ||
                                        (top >= 0x70 && top <= 0x7f))
      return true;
  }
  return false;
}

/// A program's threads and children use pairs of sockets among themselves, and
/// count on what comes. Only a test's own pair stands in for the network.
std::vector<std::uint32_t> findTrusted(const Target &target, bool isTest) {
  const Activity &activity = activityOf(target);
  std::vector<std::uint32_t> trusted;
  std::map<Address, bool> areHosts;
  for (std::uint32_t i = 0; i < activity.peers.size(); ++i) {
    const SavedPeer &peer = activity.peers[i];
    if (peer.role == SavedPeer::Role::Caller ||
        peer.role == SavedPeer::Role::Callee)
      continue;
    if (peer.madeAt != 0 && isTest && !areHosts.contains(peer.madeAt))
      areHosts[peer.madeAt] = isHostsCode(target, peer.madeAt);
    if ((peer.madeAt != 0 && !areHosts[peer.madeAt]) ||
        std::ranges::any_of(activity.messages,
                            [&](const SavedMessage &message) {
                              return message.peer == i &&
                                     holdsPointer(target.snapshot(), message);
                            }))
      trusted.push_back(i);
  }
  return trusted;
}

} // namespace

CapturedFields proposeDialogue(const Target &target, bool isTest) {
  const Activity &activity = activityOf(target);
  Field field{.kind = Field::Kind::Dialogue,
              .name = "dialogue",
              .isGuess = true,
              .isObserved = true,
              .keptArguments = findTrusted(target, isTest)};
  const std::string bytes = dialogueOf(activity, field.keptArguments);
  bool hasData = false;
  for (const DialogueStep &step : decodeDialogue(bytes)) {
    hasData |= !step.bytes.empty();
    field.isGuess &= step.bytes.empty() || activity.peers[step.peer].isOwn();
  }
  return hasData ? CapturedFields{{field}, {bytes}} : CapturedFields();
}

CapturedFields proposeSchedule(const Target &target) {
  const Activity &activity = activityOf(target);
  if (activity.threads.empty() && !activity.startsThreads)
    return {};
  const Field field{.kind = Field::Kind::Schedule,
                    .name = "schedule",
                    .domain = {.most = UINT16_MAX},
                    .isObserved = true};
  return {{field}, {encodeNumber(field, 0)}};
}

} // namespace invivo
