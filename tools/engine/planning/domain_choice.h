// The domains that --waypoints names.
#pragma once

#include "capture/image/image.h"
#include "tools/protocol/worker_channel.h"

#include <span>

namespace invivo {

/// Each word is a name, or the path of a user's hooks. `hasDiff` adds `diff`.
Result<std::vector<DomainChoice>>
parseDomains(const std::vector<std::string> &words, bool hasDiff);

/// Each has to be built in, loaded, or declared by the images' code.
Result<> checkDomains(const std::vector<DomainChoice> &domains,
                      std::span<const Image> images);

} // namespace invivo
