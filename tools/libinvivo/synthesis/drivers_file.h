// The drivers in a plan file.
#pragma once

#include "tools/libinvivo/json_text.h"

namespace invivo::synthesis {

Json driversJson(const Drivers &drivers);

/// Throws on anything that the sandbox could not run safely.
Drivers parseDrivers(const Json &json);

/// As plans and summaries spell it.
const char *nameOf(Fate fate);

} // namespace invivo::synthesis
