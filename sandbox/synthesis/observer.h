// Shows the calls that the host's code makes of the drivers' functions.
#pragma once

#include "jit/code/linked_code.h"

#include <functional>
#include <span>

namespace invivo::sandbox {

/// A call at its entry. sandbox/guest/observer.S knows the offsets.
struct ObservedFrame {
  std::array<std::uint64_t, 8> integers;
  std::array<std::array<std::uint64_t, 2>, 8> vectors;
  Address afterStub;
  Address returnAddress;

  std::uint64_t word(Location location) const;
};

/// What the host is to call in place of each of the first drivers' functions.
std::vector<Address> observerStubs();

/// Gets the driver's index. It runs as our own code does, and may read the
/// guest's memory.
using Observer = std::function<void(std::uint32_t, const ObservedFrame &)>;
/// Before any execution with those stubs. `callees` outlives them.
void setObserver(std::span<const Address> callees, Observer observer);

/// For an observer: `onReturn` is to get the call's result. No exception can
/// leave that call.
void watchReturn(const ObservedFrame &frame,
                 std::function<void(std::uint64_t)> onReturn);
/// Whether a watched call is still under way, so that this one is from a
/// callback.
bool isWithinWatchedCall(const ObservedFrame &frame);

} // namespace invivo::sandbox
