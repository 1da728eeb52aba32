// plan.json, which lies beside every corpus and finding.
#pragma once

#include "tools/model/plan.h"
#include "typesys/support/files.h"

namespace invivo {

std::string planText(const Plan &plan);

/// Before version 3, places have no number formats: those are the signature's.
Result<Plan> readPlan(const Path &path);

namespace synthesis {
/// As plans and summaries spell it.
std::string nameOf(Fate fate);
} // namespace synthesis

} // namespace invivo
