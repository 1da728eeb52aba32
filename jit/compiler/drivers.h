// Builds synthesized drivers as IR. Each takes the address of its arguments'
// words, calls its function with them, and returns what that left in rax.
#pragma once

#include "jit/code/linked_code.h"
#include "jit/compiler/object_cache.h"
#include "typesys/synthesis/drivers.h"

namespace invivo {

/// One object file for all of them.
std::string compileDrivers(const std::vector<synthesis::Driver> &drivers,
                           const ObjectCache &cache);

} // namespace invivo
