// Calls in the terms of the drivers, with the objects that lead from one to the
// next.
#pragma once

#include "typesys/synthesis/sequence.h"

#include <map>

namespace invivo::synthesis {

/// Objects are numbered in the order of their first sight.
struct HostCall {
  Call call;
  /// For each argument, the object that it was or that was made of it; or
  /// `none`.
  std::vector<std::uint32_t> objects;
  std::uint32_t result = none;
  /// As it left the register, if it means a failure.
  std::optional<std::uint64_t> failure;
};
using History = std::vector<HostCall>;

} // namespace invivo::synthesis
