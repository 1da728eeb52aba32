// A library's habits, as the functions on one type of object show them.
#pragma once

#include "typesys/synthesis/drivers.h"

namespace invivo::synthesis {

/// Sets Argument::isCheckedBySiblings. `checked` are the numbers, among the
/// drivers' own, that their functions have been seen to turn down.
void noteChecksOfSiblings(Drivers &drivers,
                          const std::set<const Argument *> &checked);

} // namespace invivo::synthesis
