// Other ways to make the same call, which only a trial can show to be allowed.
#pragma once

#include "typesys/inputs/layout.h"
#include "typesys/types/captured_call.h"
#include "typesys/types/signature.h"

namespace invivo {

/// The integers that `layout` leaves alone, and that measure nothing.
CapturedFields findPlainNumbers(const Signature &signature,
                                const CapturedCall &call, const Layout &layout);

/// The ways to feed the first field in several calls, if the function has an
/// object to remember the earlier ones in.
CapturedFields findPieces(const Signature &signature, const CapturedCall &call,
                          const Layout &layout);

} // namespace invivo
