// Builds synthesized drivers as IR. Each takes the address of its arguments'
// words, calls its function with them, and returns what that left in rax.
#pragma once

#include "jit/compiler/object_cache.h"
#include "typesys/synthesis/drivers.h"

namespace invivo {

/// What the object defines and what it imports, for the driver at an index.
/// Inline, so that an exported target links without the code generator.
inline std::string driverSymbol(std::size_t index) {
  return fmt::format("invivo.driver.{}", index);
}
inline std::string calleeSymbol(std::size_t index) {
  return fmt::format("invivo.callee.{}", index);
}

/// One object file for all of them.
std::string compileDrivers(const std::vector<synthesis::Driver> &drivers,
                           const ObjectCache &cache);

} // namespace invivo
