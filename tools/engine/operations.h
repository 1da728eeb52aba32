// The functions of invivo/api.h, as the engine carries them out.
#pragma once

#include "tools/engine/client.h"
#include "typesys/support/result.h"

namespace invivo::engine {

/// Throws if the options do not fit the operation.
Result<wire::Tree> perform(const std::string &operation,
                           const wire::Tree &options, Client &client);

} // namespace invivo::engine
