// Taking a dialogue apart, putting one together, and changing its order.
#pragma once

#include "typesys/inputs/dialogue_steps.h"

#include <random>
#include <string>
#include <vector>

namespace invivo {

using Dialogue = std::vector<DialogueStep>;

/// The steps refer to `bytes`.
Dialogue decodeDialogue(std::string_view bytes);
std::string encodeDialogue(const Dialogue &steps);

/// Each peer's steps alone, where there are several peers.
std::vector<std::string> splitByPeer(std::string_view bytes);

/// The position of one of the messages, by `random`; `steps.size()` for none.
std::size_t chooseMessage(const Dialogue &steps, std::size_t random);

/// Drops, repeats, moves, splits or joins steps, adds some of `captured`, or
/// has a peer close, reset or wait. No message gets other bytes.
std::string rearrangeDialogue(Dialogue steps, const Dialogue &captured,
                              std::minstd_rand &random);

} // namespace invivo
