// What the runtime fills the start of a new block with, so that a snapshot
// shows which words nothing has written.
#pragma once

#include "typesys/support/address.h"

#include <array>

namespace invivo {

inline constexpr std::uint64_t mostUnwrittenBytes = 16 << 10;

/// It goes by the address, so that data is unlikely to look like it. As a
/// pointer it fails at once, and no byte is likely in text or in a small
/// number.
inline constexpr std::array<std::uint32_t, 4> unwrittenWords = {
    0xd6a7'9bc5, 0x8db3'e9ad, 0xb995'cd9e, 0xa3dd'8bb6};

constexpr std::uint32_t unwrittenWordAt(Address address) {
  return unwrittenWords[address / sizeof(std::uint32_t) %
                        unwrittenWords.size()];
}

} // namespace invivo
