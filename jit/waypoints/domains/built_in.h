// The six domains of FuzzFactory (Padhye and others, 2019).
#pragma once

#include "jit/waypoints/include/invivo/domain.h"

#include <array>

namespace invivo::waypoints {

const Domain &cmp();
const Domain &diff();
const Domain &mem();
const Domain &perf();
const Domain &slow();
const Domain &valid();

struct BuiltIn {
  std::string_view name;
  const Domain &(*get)();
};

inline constexpr std::array builtIns = {
    BuiltIn{"cmp", cmp},   BuiltIn{"diff", diff}, BuiltIn{"mem", mem},
    BuiltIn{"perf", perf}, BuiltIn{"slow", slow}, BuiltIn{"valid", valid}};

} // namespace invivo::waypoints
