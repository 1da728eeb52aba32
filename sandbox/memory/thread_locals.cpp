#include "sandbox/memory/thread_locals.h"

#include "sandbox/guest/control.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/shadow.h"

#include <immintrin.h>

namespace invivo::sandbox {
namespace {

/// An entry of glibc's table of a thread's blocks, which is by module number
/// and has its length before the first.
struct ModuleBlock {
  Address start;
  Address allocation;
};

/// Only where the thread's memory goes with its mapping, so that no poison
/// outlasts it.
void copyRedZone(Address ofCapturedThread, Address own) {
  const auto variable = std::ranges::lower_bound(
      paddedThreadLocals, ofCapturedThread, {}, &AddressRange::begin);
  if (variable == paddedThreadLocals.end() ||
      variable->begin != ofCapturedThread || !mappedArea.contains(own))
    return;
  constexpr std::uint64_t leastPadding = 32;
  const Address end = own + variable->size();
  poison({end, alignDown(end + leastPadding, shadowGranule)},
         Poison::GlobalPadding);
}

} // namespace

Address threadLocalOfThisThread(Address ofCapturedThread) {
  const Address threadPointer = _readfsbase_u64();
  if (threadPointer == capturedThreadPointer)
    return ofCapturedThread;
  // The blocks of libraries that were loaded later are on the heap. The others
  // are at one distance from every thread's pointer.
  const auto block = heap.findNear(ofCapturedThread);
  if (block && block->range.contains(ofCapturedThread)) {
    const auto *table =
        *pointerAt<ModuleBlock *>(capturedThreadPointer + sizeof(Address));
    for (std::uint64_t module = 1; module <= table[-1].start; ++module)
      if (table[module].allocation == block->range.begin) {
        const std::array index = {module,
                                  ofCapturedThread - table[module].start};
        return pointerAt<Address(const void *)>(guestTlsLookup)(&index);
      }
  }
  const Address own =
      threadPointer + (ofCapturedThread - capturedThreadPointer);
  copyRedZone(ofCapturedThread, own);
  return own;
}

} // namespace invivo::sandbox
