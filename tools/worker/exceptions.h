// Whether an exception that nobody caught is the library's fault.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// Both are of the last execution, which has aborted.
bool hasUncaughtException();
/// From the throw outwards, or empty if there was no such exception.
Stack throwingPart(Stack stack);

/// A library may refuse an input by throwing, and an example program need not
/// catch. But it is not meant to let the standard library's exception out, nor
/// any where no caller could catch it, nor another type than its caller
/// expects.
bool isExceptionAFault(const Session &session, Stack stack);

} // namespace invivo::worker
