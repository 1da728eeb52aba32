// A plan as it is stored. docs/formats.md gives the keys.
#pragma once

#include "capture/image/files.h"
#include "typesys/plan.h"

namespace invivo {

std::string toJson(const Plan &plan);

/// Before version 3, places have no formats: those are the signature's.
Result<Plan> readPlan(const Path &path);

} // namespace invivo
