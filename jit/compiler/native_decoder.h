// Reads the machine code of frames that the JIT's code cannot replace.
#pragma once

#include "jit/code/linked_code.h"

namespace invivo {

struct DecodedFunction {
  /// Without those to its own frame, and to a fixed address.
  std::vector<NativeAccess> accesses;
  std::vector<Address> callees;
};

/// `code` is in this process's memory.
DecodedFunction decodeNative(AddressRange code);

} // namespace invivo
