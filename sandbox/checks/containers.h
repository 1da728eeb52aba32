// Accesses to the room that a standard container has beyond its elements.
#pragma once

#include "jit/code/check_traits.h"
#include "sandbox/guest/execution.h"

namespace invivo::sandbox {

/// Notes a fault at `place` if the range reaches into that room.
void checkContainer(Address place, BoundsTraits traits, Address container,
                    AddressRange range, Access access);

/// How many containers the user's code has worked on, in an inspection.
inline constinit std::size_t watchedCount = 0;
/// As checkContainer, for the latest of those.
void checkWatchedContainers(AddressRange range, Access access);

/// Before each execution.
void forgetContainers();

} // namespace invivo::sandbox
