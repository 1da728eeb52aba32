#include "sandbox/kernel/stacks.h"

#include "sandbox/kernel/files/mappings.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/page_journal.h"
#include "sandbox/memory/shadow.h"

#include <algorithm>

namespace invivo::sandbox {
namespace {

constexpr std::string_view pushFramePointer = "\x55";
constexpr std::string_view branchTarget = "\xf3\x0f\x1e\xfa";

struct Breakpoint {
  Address entry;
  std::string_view instruction;
};

constinit std::array<Breakpoint, 64> breakpoints{};
constinit std::size_t breakpointCount = 0;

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

void setThrowBreakpoint(Address entry) {
  const std::string_view code(pointerAt<char>(entry), branchTarget.size());
  for (const std::string_view instruction : {pushFramePointer, branchTarget})
    if (code.starts_with(instruction) && breakpointCount < breakpoints.size()) {
      breakpoints[breakpointCount++] = {entry, instruction};
      // An invalid opcode. A debugger would take int3 for its own.
      *pointerAt(entry) = 0x06;
    }
}

bool passThrowBreakpoint(greg_t *registers) {
  for (const auto &[entry, instruction] :
       std::span(breakpoints).first(breakpointCount)) {
    if (static_cast<Address>(registers[REG_RIP]) != entry)
      continue;
    forgetFrames(registers[REG_RSP]);
    if (instruction == pushFramePointer) {
      registers[REG_RSP] -= sizeof(greg_t);
      *pointerAt<greg_t>(registers[REG_RSP]) = registers[REG_RBP];
    }
    registers[REG_RIP] = static_cast<greg_t>(entry + instruction.size());
    return true;
  }
  return false;
}

} // namespace invivo::sandbox
