// What plan_file.cpp shares with the description of drivers.
#pragma once

#include "tools/model/plan.h"
#include "typesys/support/json.h"

namespace invivo {

void mapJson(JsonObject &json, Place &place);
/// Throws unless it starts from a register or a stack slot that exists.
void checkRoot(const Place &place);

namespace synthesis {
void mapJson(JsonObject &json, Drivers &drivers);
/// Throws on anything that the sandbox could not run safely.
void checkDrivers(const Drivers &drivers);
} // namespace synthesis

} // namespace invivo
