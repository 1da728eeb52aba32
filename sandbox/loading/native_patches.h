// Changes to the guest's machine code, while it is still writable.
#pragma once

#include "capture/image/queries/native_symbols.h"
#include "jit/code/linked_code.h"

namespace invivo::sandbox {

/// Leads calls of functions with bitcode to the JIT, and those of the capture
/// runtime, the vDSO, longjmp and unwinders to the sandbox.
Result<> patchNativeCode(const Image &image, const Snapshot &snapshot,
                         const NativeSymbols &native, const LinkedCode &code);

/// Only where all of them are the shared libstdc++'s: a program's own pairs up
/// with the others in ways that it alone knows. Returns what operator new's
/// code spanned, or nothing.
std::vector<AddressRange> replaceNewAndDelete(const Image &image,
                                              const Snapshot &snapshot,
                                              const NativeSymbols &native);

} // namespace invivo::sandbox
