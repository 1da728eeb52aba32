// Frames that outlast their return, so that a use after it can be seen.
// AddressSanitizer's pass asks for one in place of a function's checked locals,
// and poisons it on return. Each size has a ring, so a frame stays poisoned
// until its turn comes again.
#pragma once

#include "sandbox/guest/hooks.h"

namespace invivo::sandbox {

/// Read by JIT code. It costs speed, so fuzzing sets it only now and then.
inline constinit int usesFakeStack = 0;

bool reserveFakeStack();
void resetFakeStack();

/// The start of the frame, or 0.
Address fakeFrameHolding(Address address);

std::span<const Hook> fakeStackHooks();

} // namespace invivo::sandbox
