// The domains of waypoints that a request names.
#pragma once

#include "capture/image/image.h"
#include "jit/waypoints/options.h"
#include "tools/worker/protocol.h"

#include <memory>

namespace invivo::worker {

/// Null if there are none. Users' libraries of hooks stay loaded for good.
Result<std::shared_ptr<const WaypointOptions>>
loadDomains(const Request &request, const Image &image);

} // namespace invivo::worker
