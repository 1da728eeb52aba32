#include "capture/collector/calls/live_call.h"

#include "capture/collector/files/file_recorder.h"
#include "capture/collector/process/process_state.h"

#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

namespace invivo {

Result<WaitingProcess> WaitingProcess::accept(const Connection &connection,
                                              bool holdsThreads) {
  INVIVO_TRY(connection.send(holdsThreads ? protocol::Wish::LookAtAll
                                          : protocol::Wish::Look));
  ProcessMemory memory(
      INVIVO_TRY(connection.receiveDescriptors(protocol::descriptorCount)));
  const auto state = INVIVO_TRY(connection.receive<protocol::CallState>());
  ProcessState process = readProcessState(connection.peerProcess());
  process.signals = state.signals;
  process.processId = state.processId;
  process.threadId = state.threadId;
  process.userId = state.userId;
  process.groupId = state.groupId;
  process.stackLimit = state.stackLimit;
  process.errnoAddress = state.errnoAddress;
  std::erase_if(process.descriptors, [&](const Descriptor &descriptor) {
    return descriptor.number == state.collectorDescriptor;
  });
  Snapshot snapshot{.registers = state.registers,
                    .runtimeInterface = currentRuntimeInterface,
                    .process = std::move(process),
                    .mappings = INVIVO_TRY(memory.listMappings())};
  return WaitingProcess{connection, std::move(memory), state,
                        std::move(snapshot)};
}

Result<> WaitingProcess::readHeap(Address at, Snapshot &into,
                                  std::vector<AddressRange> &poisoned) const {
  using Kind = protocol::HeapEntry::Kind;
  INVIVO_TRY(connection.send(
      protocol::Request{protocol::Request::Kind::WalkHeap, at}));
  for (;;) {
    const auto [kind, block] =
        INVIVO_TRY(connection.receive<protocol::HeapEntry>());
    if (kind == Kind::End)
      break;
    if (kind == Kind::Block)
      into.heapBlocks.push_back(block);
    else
      (kind == Kind::Region ? into.heapRegions : poisoned)
          .push_back({block.address, block.address + block.size});
  }
  std::ranges::sort(into.heapRegions, {}, &AddressRange::begin);
  std::ranges::sort(into.heapBlocks, {}, &HeapBlock::address);
  return {};
}

Address WaitingProcess::baseOfModuleAt(Address address) const {
  const Mapping *own = snapshot.mappingAt(address);
  for (Address at = state.linkMap; own && at != 0;) {
    const auto link = memory.read<link_map>(at);
    if (const Mapping *dynamic = snapshot.mappingAt(addressOf(link.l_ld));
        dynamic && dynamic->path == own->path)
      return link.l_addr;
    at = addressOf(link.l_next);
  }
  return 0;
}

Extent LiveCall::extentOf(Address address) const {
  const auto [entry, isNew] = extents.try_emplace(address);
  Snapshot heap;
  std::vector<AddressRange> poisoned;
  if (isNew && snapshot.mappingAt(address) &&
      process.readHeap(address, heap, poisoned))
    entry->second = heap.heapRegions.empty() && heap.heapBlocks.empty()
                        ? StoppedCall::extentOf(address)
                        : heapExtentOf(heap, address);
  return entry->second;
}

std::optional<std::string> LiveCall::readFile(const std::string &path) const {
  return readSeedFile(process.connection.peerProcess(),
                      snapshot.process.workingFolder, path);
}

std::optional<std::string> readSeedFile(int processId, const Path &folder,
                                        const std::string &path) {
  if (isDeniedTo(processId, folder, path))
    return std::nullopt;
  return readPart(folder / path, 0, protocol::largestSeed + 1);
}

std::optional<std::string> LiveCall::readDescriptor(int number) const {
  const std::vector<Descriptor> &all = snapshot.process.descriptors;
  const auto open = std::ranges::find(all, number, &Descriptor::number);
  const Path link =
      fmt::format("/proc/{}/fd/{}", process.connection.peerProcess(), number);
  if (open == all.end() || (open->flags & O_ACCMODE) == O_WRONLY)
    return std::nullopt;
  // Nobody knows yet what will come through a pipe; one byte stands for it.
  if (isFedFromOutside(statusOf(link, true).value_or(FileStatus()), number)) {
    hasGuessed = true;
    return number == STDIN_FILENO || (open->flags & O_ACCMODE) == O_RDONLY ? " "
                                                                           : "";
  }
  return readPart(link, open->offset, protocol::largestSeed + 1);
}

std::optional<std::string> readPart(const Path &path, std::uint64_t offset,
                                    std::size_t size) {
  // Merely opening a device or a pipe can have an effect.
  const auto status = statusOf(path, true);
  if (!status || !S_ISREG(status->mode))
    return std::nullopt;
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(std::min<std::uint64_t>(size, status->size), '\0');
  const ssize_t count =
      pread(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (count < 0)
    return std::nullopt;
  bytes.resize(count);
  return bytes;
}

} // namespace invivo
