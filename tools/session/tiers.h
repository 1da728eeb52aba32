// Which code a task runs.
//
// A small program is optimised whole. Of a large one, every file has quick code
// and only those that run are optimised. A file's addresses do not depend on
// the others, so an execution that enters no quick code is the same as if all
// were optimised.
#pragma once

#include "capture/image/image.h"
#include "jit/code/compiled_file.h"
#include "jit/waypoints/options.h"
#include "tools/protocol/worker_channel.h"

namespace invivo::worker {

struct Tiers {
  static Result<Tiers> choose(const Setup &setup, Code code,
                              const Image &image);

  /// The snapshot's files, or for Code::CacheOnly only those that it asks for.
  Result<std::vector<CompiledFile>>
  compile(const Setup &setup, const Image &image, Status &status) const;

  enum class Choice : std::uint8_t { Best, Quick, AsNeeded };

  Code code = Code::Fastest;
  /// How files are compiled, unless `choice` gives some of them quick code.
  CodeOptions best;
  Choice choice = Choice::Best;
  /// Whether a task that wants optimised code would start on quick code.
  bool startsQuick = false;
  /// Of waypoints; null for none. `best` points to it.
  std::shared_ptr<const WaypointOptions> domains;
};

/// Null if the setup names none. Users' libraries of hooks stay loaded for
/// good.
Result<std::shared_ptr<const WaypointOptions>> loadDomains(const Setup &setup,
                                                           const Image &image);

} // namespace invivo::worker
