#include "sandbox/guest_state.h"

#include "sandbox/checks/comparisons.h"
#include "sandbox/guest/control.h"
#include "sandbox/guest/debugger_stop.h"
#include "sandbox/kernel/files/descriptors.h"
#include "sandbox/kernel/files/mappings.h"
#include "sandbox/kernel/network/conversation.h"
#include "sandbox/kernel/signals.h"
#include "sandbox/memory/fake_stack.h"
#include "sandbox/memory/page_journal.h"

namespace invivo::sandbox {

GuestState::GuestState()
    : execution(sandbox::execution), continuation(sandbox::continuation),
      endRegisters(sandbox::endRegisters), heap(sandbox::heap),
      waypointState(sandbox::waypointState),
      numberedKeys(sandbox::numberedKeys), traps(sandbox::traps),
      timeoutMicroseconds(sandbox::timeoutMicroseconds),
      keepsOutput(sandbox::keepsOutput), variations(sandbox::variations),
      nativeTraps(sandbox::nativeTraps),
      reportsArithmetic(sandbox::reportsArithmetic),
      inspects(sandbox::inspects), usesFakeStack(sandbox::usesFakeStack),
      flagsOfLastTicks(sandbox::flagsOfLastTicks),
      shownToDebugger(sandbox::shownToDebugger) {}

Address comparisonGate() { return addressOf(&tracingGate); }

AddressRange flagsOfReplies() {
  return {addressOf(&replyFlags), addressOf(&replyFlags) + replyFlags.size()};
}

void stopTracing() { ComparisonLog::stop(); }

bool hasPassedChecksum() { return !comparisons.passed().empty(); }

AddressRange stillReadable(Address address, AddressRange captured) {
  if (const AddressRange mapped = mappingHolding(address); mapped.size() > 0)
    return mapped;
  captured.end =
      journal.firstSurrendered({address, std::max(address, captured.end)});
  return address < captured.end ? captured : AddressRange();
}

std::optional<std::string> stillUnread(int descriptor) {
  const OpenFile *file = fileOf(descriptor);
  if (!file)
    return std::nullopt;
  const std::string_view content = file->node->content;
  return std::string(
      content.substr(std::min<std::size_t>(file->offset, content.size())));
}

bool hasProtectedPages() {
  return !heap.isAllReadable() || mappings->hasHiddenPages;
}

} // namespace invivo::sandbox
