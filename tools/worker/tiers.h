// Which code a task runs.
//
// A small program is optimised whole. Of a large one, every file has quick code
// and only those that run are optimised. A file's addresses do not depend on
// the others, so an execution that enters no quick code is the same as if all
// were optimised.
#pragma once

#include "capture/image/image.h"
#include "jit/compiled_file.h"
#include "jit/waypoints/options.h"
#include "tools/worker/protocol.h"

namespace invivo::worker {

struct Tiers {
  static Result<Tiers> choose(const Request &request, const Image &image);

  /// The snapshot's files, or for Task::Compile only those that it asks for.
  Result<std::vector<CompiledFile>>
  compile(const Request &request, const Image &image, Status &status) const;

  enum class Choice : std::uint8_t { Best, Quick, AsNeeded };

  /// What the task wants. Files only differ from an optimised one.
  CodeOptions best;
  Choice choice = Choice::Best;
  /// Whether a task that wants optimised code would start on quick code.
  bool startsQuick = false;
  /// Of waypoints; null for none. `best` points to it.
  std::shared_ptr<const WaypointOptions> domains;
};

} // namespace invivo::worker
