// Gets a task its code. An exported target has no compiler, so this is not part
// of the session.
#pragma once

#include "tools/session/tiers.h"

namespace invivo::worker {

Result<Tiers> chooseTiers(const Setup &setup, Code code, const Image &image);

/// The snapshot's files, or for Code::CacheOnly only those that it asks for.
Result<std::vector<CompiledFile>> compile(const Tiers &tiers,
                                          const Setup &setup,
                                          const Image &image, Status &status);

/// Null if the setup names none. Users' libraries of hooks stay loaded for
/// good.
Result<std::shared_ptr<const WaypointOptions>> loadDomains(const Setup &setup,
                                                           const Image &image);

} // namespace invivo::worker
