#include "capture/image/queries/snapshot_call.h"

#include "capture/image/queries/native_symbols.h"
#include "capture/image/queries/stdio_stream.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstring>

namespace invivo {

std::uint64_t StoppedCall::word(Location location) const {
  if (location.kind == Location::Kind::Unknown)
    return 0;
  if (location.kind != Location::Kind::Stack)
    return *registerAt(snapshot.registers, location);
  const Address at = stackArguments() + location.index;
  return Place().load(read({at, at + sizeof(Address)}).data());
}

bool StoppedCall::isWritable(Address address) const {
  const Mapping *mapping = snapshot.mappingAt(address);
  return mapping && (mapping->protection & PROT_WRITE);
}

std::vector<int> StoppedCall::unreadDescriptors() const {
  std::vector<int> numbers;
  for (const Descriptor &open : snapshot.process.descriptors)
    if (open.offset == 0 && (open.flags & O_ACCMODE) != O_WRONLY &&
        (S_ISREG(open.mode) || S_ISFIFO(open.mode) || open.number == 0))
      numbers.push_back(open.number);
  return numbers;
}

Extent heapExtentOf(const Snapshot &snapshot, Address address) {
  const HeapBlock *block = snapshot.liveBlockAt(address);
  return block ? Extent{{block->address, block->address + block->size}, true}
               : Extent();
}

Extent StoppedCall::extentOf(Address address) const {
  if (const Extent block = heapExtentOf(snapshot, address); block.isObject)
    return block;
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

std::optional<std::string>
SnapshotCall::readFile(const std::string &path) const {
  const SavedNode *node = findSavedNode(image.surroundingsOf(snapshot), path);
  if (!node || !S_ISREG(node->status.mode) || node->content == noIndex)
    return std::nullopt;
  return image.contentOf(*node);
}

std::optional<std::string> SnapshotCall::readDescriptor(int number) const {
  const Surroundings &saved = image.surroundingsOf(snapshot);
  const SavedDescriptor *descriptor = findSavedDescriptor(saved, number);
  if (!descriptor || (descriptor->flags & O_ACCMODE) == O_WRONLY)
    return std::nullopt;
  const SavedNode &node = saved.nodes[descriptor->node];
  if (node.content == noIndex)
    return S_ISREG(node.status.mode) || S_ISDIR(node.status.mode)
               ? std::nullopt
               : std::optional<std::string>("");
  return image.contentOf(node).erase(0, descriptor->offset);
}

std::optional<std::string> StoppedCall::readStream(Address stream) const {
  if (extentOf(stream).range.end < stream + sizeof(FILE))
    return std::nullopt;
  const std::string bytes = read({stream, stream + sizeof(FILE)});
  const auto unread =
      unreadInputOf(*reinterpret_cast<const FILE *>(bytes.data()));
  const auto isReadable = [&](AddressRange range) {
    return range.size() == 0 || (range.begin < range.end &&
                                 range.end <= extentOf(range.begin).range.end);
  };
  if (!unread || !isReadable(unread->pushedBack) ||
      !isReadable(unread->buffered))
    return std::nullopt;
  const auto rest = readDescriptor(unread->descriptor);
  if (!rest)
    return std::nullopt;
  return read(unread->pushedBack) + read(unread->buffered) + *rest;
}

std::optional<std::string> SnapshotCall::readStandardInput() const {
  const auto buffered =
      readStream(NativeSymbols(image, snapshot).exported(standardInputSymbol));
  return buffered ? buffered : readDescriptor(0);
}

} // namespace invivo
