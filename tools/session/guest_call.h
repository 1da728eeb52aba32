// A call in the guest's memory as that is now, and not as it was captured.
#pragma once

#include "capture/image/queries/snapshot_call.h"
#include "tools/session/session.h"

namespace invivo::worker {

class GuestCall : public SnapshotCall {
public:
  explicit GuestCall(const Session &session)
      : SnapshotCall(session.image, session.snapshot), session(session) {}

  Extent extentOf(Address address) const override {
    if (sandbox::hasProtectedPages())
      return {};
    if (const auto block = session.heap.findNear(address))
      return block->range.contains(address) && !block->isFreed
                 ? Extent{block->range, true}
                 : Extent();
    if (session.linked.code.range.contains(address))
      for (const LinkedCode::Global &global : session.linked.code.globals)
        if (address - global.address < global.size)
          return {{global.address, global.address + global.size}, true};
    const Extent captured = SnapshotCall::extentOf(address);
    const AddressRange range = sandbox::stillReadable(address, captured.range);
    return {range, captured.isObject && range.begin == captured.range.begin &&
                       range.size() > 0};
  }
  std::string read(AddressRange range) const override {
    return {pointerAt<char>(range.begin), range.size()};
  }
  std::optional<std::string> readDescriptor(int number) const override {
    return sandbox::stillUnread(number);
  }

protected:
  const Session &session;
};

} // namespace invivo::worker
