// Drivers for a function such as `set(object, KEY, ...)`. Its declaration gives
// no types, so they are taken from its callers.
#pragma once

#include "typesys/synthesis/drivers.h"
#include "typesys/types/profile.h"

namespace invivo::synthesis {

/// One for each list of types, with the keys that are always passed those.
/// `named` is the driver of the named parameters.
std::vector<Driver> findForms(const Driver &named,
                              const std::vector<KeyedCall> &calls);

} // namespace invivo::synthesis
