#include "capture/image/snapshot_call.h"

#include <sys/mman.h>

namespace invivo {

std::uint64_t SnapshotCall::word(Location location) const {
  switch (location.kind) {
  case Location::Kind::Register:
    return snapshot.registers.arguments.at(location.index);
  case Location::Kind::Stack:
    return image.readWord(
        snapshot, stackArgumentAddress(snapshot.registers.rsp, location));
  case Location::Kind::Unknown:
    break;
  }
  return 0;
}

Extent SnapshotCall::extentOf(Address address) const {
  if (const HeapBlock *block = snapshot.liveBlockAt(address))
    return {{block->address, block->address + block->size}, true};
  for (const AddressRange &region : snapshot.heapRegions)
    if (region.contains(address))
      return {};
  for (const LoadedFile &file : snapshot.files)
    for (const Binding &binding : file.bindings)
      if (!binding.isOverridden() && address - binding.address < binding.size)
        return {{binding.address, binding.address + binding.size}, true};

  const auto readableAt = [&](Address at) {
    const Mapping *mapping = snapshot.mappingAt(at);
    return mapping && (mapping->protection & PROT_READ) ? mapping : nullptr;
  };
  const Mapping *first = readableAt(address);
  if (!first)
    return {};
  // An object can span mappings, as .bss does.
  AddressRange range = first->range;
  while (const Mapping *next = readableAt(range.end))
    range.end = next->range.end;
  return {range, false};
}

} // namespace invivo
