#include "sandbox/kernel/network/conversation.h"

#include "sandbox/kernel/files/nodes.h"

#include <algorithm>

namespace invivo::sandbox {

/// By its start: a status in text, or a type in binary. What it only repeats of
/// the request says nothing.
void Conversation::noteReply(std::string_view bytes) {
  constexpr std::size_t startOfText = 12;
  constexpr std::size_t startOfBinary = 4;
  bytes = bytes.substr(0, std::min(bytes.find('\n'), startOfText));
  if (std::ranges::any_of(bytes,
                          [](char one) { return one < ' ' && one != '\r'; }))
    bytes = bytes.substr(0, startOfBinary);
  std::uint32_t kind = 1;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    if (i >= lastMessage.size() || bytes[i] != lastMessage[i])
      kind = (kind ^ static_cast<std::uint8_t>(bytes[i])) * 0x0100'0193;
  replyFlags[(kind * 31 + std::exchange(lastKindOfReply, kind)) *
                 0x9e37'79b1U >>
             24] = 1;
}

void Conversation::add(const DialogueStep &step) {
  constexpr std::size_t mostSteps = 4096;
  constexpr std::size_t keptStart = 64;
  if (step.verb == Verb::Reply && last && last->step.verb != Verb::Reply)
    noteReply(step.bytes);
  if (++count > mostSteps)
    return;
  Said &said = make(Said{step, step.bytes.size()});
  said.step.bytes =
      keep(step.bytes.substr(0, keepsOutput ? megabyte : keptStart));
  if (step.verb == Verb::Send)
    lastMessage = said.step.bytes;
  if (last)
    last->next = &said;
  else
    first = &said;
  last = &said;
}

} // namespace invivo::sandbox
