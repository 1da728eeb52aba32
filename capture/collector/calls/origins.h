// Whether the data of a call came from outside the process.
#pragma once

#include "capture/collector/calls/live_call.h"
#include "capture/collector/files/file_recorder.h"
#include "typesys/constraints/planner.h"

namespace invivo {

struct Origin {
  /// Such as "the file 'a.png'"; empty if none of the fields' bytes are seen
  /// there.
  std::string source;
  /// The bytes start neither their source nor an object, so the caller has
  /// probably dealt with those before them.
  bool isCursor = false;
};

Origin findOrigin(const PlannedCall &planned, const LiveCall &call,
                  const Snapshot &snapshot, const RecentInput &recent);

} // namespace invivo
