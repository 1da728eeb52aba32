// Decides what a driver gives each parameter of its function.
#pragma once

#include "typesys/support/result.h"
#include "typesys/synthesis/object_types.h"
#include "typesys/types/captured_call.h"
#include "typesys/types/profile.h"

namespace invivo::synthesis {

/// `function` is with its scopes, and `calls` are any that were captured. Every
/// handle is to be a real object. An error says why there can be no driver.
/// With variable arguments, it is yet to get its forms.
Result<Driver> planDriver(const std::string &function, const Profile &profile,
                          const Calls &calls, ObjectTypes &types);

} // namespace invivo::synthesis
