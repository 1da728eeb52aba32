#include "sandbox/kernel/network/echoes.h"

#include "capture/image/activity.h"
#include "sandbox/kernel/files/nodes.h"

#include <algorithm>

namespace invivo::sandbox {
namespace {

/// Anything shorter is found by chance, and so only counts in its own place.
constexpr std::size_t shortestToken = 6;
/// Two random tokens agree in some of their digits.
constexpr std::size_t widestGap = 2;
constexpr std::size_t mostInReply = 4;

} // namespace

void Echoes::add(std::string_view recorded, std::string_view sent,
                 std::size_t at, std::size_t size) {
  changes[count++ % changes.size()] = {at, recorded.substr(at, size),
                                       keep(sent.substr(at, size))};
}

void Echoes::compare(std::string_view recorded, std::string_view sent) {
  sent = sent.substr(0, SavedMessage::longestReply);
  if (sent.size() != recorded.size() || sent == recorded)
    return;
  std::size_t found = 0;
  for (std::size_t at = 0; at < sent.size() && found < mostInReply; ++at) {
    if (sent[at] == recorded[at])
      continue;
    std::size_t end = at + 1;
    for (std::size_t i = end; i < std::min(sent.size(), end + widestGap + 1);
         ++i)
      end = sent[i] != recorded[i] ? i + 1 : end;
    // One byte alone would be matched too often.
    if (end == at + 1 && at > 0)
      add(recorded, sent, at - 1, 2);
    if (at + 1 < sent.size())
      add(recorded, sent, at, std::max<std::size_t>(end - at, 2));
    at = end;
    ++found;
  }
}

std::string_view Echoes::applyTo(std::string_view message) const {
  char *copy = nullptr;
  for (const auto &[own, before, after] :
       std::span(changes).first(std::min(count, changes.size()))) {
    const std::size_t at =
        before.size() >= shortestToken ? message.find(before) : own;
    if (at >= message.size() || !message.substr(at).starts_with(before))
      continue;
    if (!copy)
      copy = const_cast<char *>(keep(message).data());
    after.copy(copy + at, after.size());
  }
  return copy ? std::string_view(copy, message.size()) : message;
}

} // namespace invivo::sandbox
