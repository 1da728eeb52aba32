// Builds synthesized drivers as IR. Each takes the address of its arguments'
// words, calls its function with them, and returns what that left in rax.
#pragma once

#include "jit/object_cache.h"
#include "typesys/synthesis/drivers.h"

namespace invivo {

/// What the object defines and what it imports, for the driver at an index.
std::string driverSymbol(std::size_t index);
std::string calleeSymbol(std::size_t index);

/// One object file for all of them.
std::string compileDrivers(const std::vector<synthesis::Driver> &drivers,
                           const ObjectCache &cache);

} // namespace invivo
