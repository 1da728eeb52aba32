// Accesses to the room that a standard container has beyond its elements.
#pragma once

#include "jit/code/check_traits.h"
#include "sandbox/guest/execution.h"

namespace invivo::sandbox {

/// Notes a fault at `place` if the range reaches into that room.
void checkContainer(Address place, BoundsTraits traits, Address container,
                    AddressRange range, Access access);

/// The same for the containers that the user's code has lately worked on.
void checkWatchedContainers(AddressRange range, Access access);

/// Before each execution.
void forgetContainers();

} // namespace invivo::sandbox
