#include "capture/image/activity.h"

#include "typesys/inputs/dialogue.h"

#include <algorithm>

namespace invivo {

bool isServer(const Activity &activity) {
  return std::ranges::any_of(
      activity.messages, [&](const SavedMessage &message) {
        return activity.peers[message.peer].role == SavedPeer::Role::Caller &&
               message.verb == Verb::Send && !message.bytes.empty();
      });
}

std::string dialogueOf(const Activity &activity,
                       const std::vector<std::uint32_t> &leftOut) {
  Dialogue steps;
  for (const auto &[verb, peer, bytes] : activity.messages)
    if (verb != Verb::Reply && std::ranges::count(leftOut, peer) == 0)
      steps.push_back({verb, peer, bytes});
  return encodeDialogue(steps);
}

} // namespace invivo
