// A block has to be the arena's by whichever name the host asks for it, as it
// may release it by another.
#pragma once

#include "typesys/support/address.h"

namespace invivo::runtime {

/// Whether that function of another allocator's has been made to jump to ours.
bool leadsToArena(Address function);

} // namespace invivo::runtime
