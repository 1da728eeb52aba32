// Checks the accesses of frames that were live or suspended at the capture.
//
// Such a frame can only go on in its own machine code. So the first byte of
// each instruction that touches memory is replaced by an invalid one. The
// handler checks the address, and resumes at a copy of the instruction. That
// takes microseconds, so each run has only so many.
#pragma once

#include "jit/code/linked_code.h"

#include <sys/ucontext.h>

#include <span>

namespace invivo::sandbox {

class NativeTraps {
public:
  /// They are sorted, and outlive this. False if the code cannot be changed.
  bool plant(std::span<const NativeAccess> all);

  /// Before a run: how many of its accesses are checked.
  void allow(std::uint64_t count);
  /// After a restore that has mapped pages anew, which may have been these.
  void replant();
  std::uint64_t takenInRun() const { return taken; }

  /// For SIGILL. Null unless it is one of these, which then goes on unless the
  /// caller ends it. `bad` is the address if that may not be used, or else 0.
  const NativeAccess *take(greg_t *registers, Address &bad);
  /// For a fault in a copy. Any other address is returned as it is.
  Address originalOf(Address instruction) const;

private:
  bool makeWritable() const;
  void setArmed(bool wanted);

  std::span<const NativeAccess> accesses;
  AddressRange copies;
  std::uint64_t allowed = 0;
  std::uint64_t taken = 0;
  bool isArmed = false;
};

inline constinit NativeTraps nativeTraps;

} // namespace invivo::sandbox
