// What code outside sandbox/ may read and set of the guest. Hooks and signal
// handlers have to reach this state through globals; all others are handed it.
#pragma once

#include "sandbox/checks/waypoint_records.h"
#include "sandbox/guest/variations.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/native_traps.h"

namespace invivo::sandbox {

struct GuestState {
  /// A process has one guest.
  GuestState();

  /// These describe the last execution.
  Execution &execution;
  const Continuation &continuation;
  EndRegisters &endRegisters;
  Heap &heap;
  const WaypointState &waypointState;
  const NumberedKeys &numberedKeys;

  /// These apply to the next ones.
  Traps &traps;
  std::uint64_t &timeoutMicroseconds;
  /// Keeps all that the guest writes, and not only the end of its errors.
  bool &keepsOutput;
  Variations &variations;
  NativeTraps &nativeTraps;
  /// As in control.h.
  bool &reportsArithmetic;
  bool &inspects;
  /// Finds uses after return, which costs speed.
  int &usesFakeStack;
  /// Coverage flags that stay clear until shortly before a timeout, so that
  /// they show which loop is still running.
  std::span<const AddressRange> &flagsOfLastTicks;
  /// The user's code, if the next fault is to stop in a debugger.
  std::span<const AddressRange> &shownToDebugger;
};

/// Where JIT code finds whether to trace its comparisons.
Address comparisonGate();
/// As `replyFlags`.
AddressRange flagsOfReplies();
/// After each execution, as the fuzzer only asks for the trace of one.
void stopTracing();
/// Whether the fuzzer's last execution went on past a checksum that did not
/// match. Nothing that it did may then be reported.
bool hasPassedChecksum();

/// After an execution: the mapping that it made around `address`, or else the
/// part of `captured` that it has left mapped.
AddressRange stillReadable(Address address, AddressRange captured);
/// What it has yet to read from the descriptor; nothing if that is not open.
std::optional<std::string> stillUnread(int descriptor);
/// Whether it has protected pages, which we would crash on reading.
bool hasProtectedPages();

} // namespace invivo::sandbox
