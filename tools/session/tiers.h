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

} // namespace invivo::worker
