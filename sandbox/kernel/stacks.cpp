#include "sandbox/kernel/stacks.h"

#include "sandbox/kernel/files/mappings.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/page_journal.h"
#include "sandbox/memory/shadow.h"

#include <algorithm>

namespace invivo::sandbox {
namespace {

void clear(Address begin, Address end) {
  if (begin < end)
    unpoison({alignDown(begin, shadowGranule), alignDown(end, shadowGranule)});
}

} // namespace

AddressRange stackHolding(Address address) {
  if (guestStack.contains(address))
    return guestStack;
  if (const AddressRange mapping = mappingHolding(address); mapping.size() > 0)
    return mapping;
  if (const auto block = heap.findNear(address))
    return block->range.contains(address) && !block->isFreed ? block->range
                                                             : AddressRange();
  const auto global =
      std::ranges::upper_bound(guestGlobals, address, {}, &AddressRange::end);
  if (global != guestGlobals.end() && global->contains(address))
    return *global;
  const PageJournal::Region *region = journal.regionAt(address);
  return region && region->isGuests && region->protection != 0 ? region->range
                                                               : AddressRange();
}

void forgetFrames(Address stackPointer) {
  clear(stackPointer, stackHolding(stackPointer).end);
}

void forgetFramesBelow(Address stackPointer) {
  // A frame with poison has written its header, so its page is writable.
  if (guestStack.contains(stackPointer))
    clear(journal.lowestWritable({guestStack.begin, stackPointer}),
          stackPointer);
}

} // namespace invivo::sandbox
