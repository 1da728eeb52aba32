// The guest's stacks: the captured one, and those of threads and coroutines.
//
// A checked frame clears its own poison when it returns. One that an exception
// or a longjmp skips does not, and its poison would be blamed on later frames.
#pragma once

#include "typesys/support/address.h"

#include <span>

namespace invivo::sandbox {

/// The process's global variables, sorted. A coroutine's stack can be one.
inline constinit std::span<const AddressRange> guestGlobals;

/// The stack or other object that holds the address; empty if there is none.
AddressRange stackHolding(Address address);

/// The frames above may never be returned from.
void forgetFrames(Address stackPointer);
/// Unpoisons the frames below the stack pointer, which are dead.
void forgetFramesBelow(Address stackPointer);

} // namespace invivo::sandbox
