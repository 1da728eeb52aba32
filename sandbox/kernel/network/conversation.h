// What has really passed between the guest and its peers in an execution.
#pragma once

#include "typesys/inputs/dialogue_steps.h"

#include <array>
#include <cstdint>

namespace invivo::sandbox {

struct Said {
  /// Without keepsOutput, it has only the start of a long message.
  DialogueStep step;
  std::size_t size = 0;
  Said *next = nullptr;
};

class Conversation {
public:
  void add(const DialogueStep &step);

  const Said *first = nullptr;

private:
  void noteReply(std::string_view bytes);

  Said *last = nullptr;
  std::size_t count = 0;
  std::string_view lastMessage;
  std::uint32_t lastKindOfReply = 0;
};

/// For the fuzzer: which kinds of reply have followed which, as a sign of the
/// protocol's states. They are few, since some replies are all but random.
alignas(64) inline constinit std::array<std::uint8_t, 256> replyFlags{};

} // namespace invivo::sandbox
