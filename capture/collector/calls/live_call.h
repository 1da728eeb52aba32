// A call that the runtime has offered, in the process that it forked to show
// it. Closing the connection lets the host go on.
#pragma once

#include "capture/collector/process/connection.h"
#include "capture/collector/process/process_memory.h"
#include "capture/image/queries/snapshot_call.h"
#include "capture/runtime/protocol.h"

namespace invivo {

struct WaitingProcess {
  /// Answers the runtime's offer.
  static Result<WaitingProcess> accept(const Connection &connection,
                                       bool holdsThreads);

  /// The heap's regions, blocks and manual poison: all, or with an address,
  /// those at it.
  Result<> readHeap(Address at, Snapshot &into,
                    std::vector<AddressRange> &poisoned) const;

  /// What the loader added to that module's addresses.
  Address baseOfModuleAt(Address address) const;

  const Connection &connection;
  ProcessMemory memory;
  protocol::CallState state;
  /// Only the registers, the process's state and the mappings, without pages.
  Snapshot snapshot;
};

/// It knows less than a snapshot will: not the sizes of globals, nor which
/// files the host goes on to read. Files come cut to their first megabyte.
class LiveCall : public StoppedCall {
public:
  explicit LiveCall(const WaitingProcess &process)
      : StoppedCall(process.snapshot), process(process) {}

  Extent extentOf(Address address) const override;
  std::string read(AddressRange range) const override {
    return process.memory.read(range.begin, range.size());
  }
  std::optional<std::string> readFile(const std::string &path) const override;
  std::optional<std::string> readDescriptor(int number) const override;
  std::optional<std::string> readStandardInput() const override {
    return readDescriptor(0);
  }

  /// Something that was read stands for what a pipe is yet to bring.
  mutable bool hasGuessed = false;

private:
  const WaitingProcess &process;
  mutable std::map<Address, Extent> extents;
};

/// Up to `size` bytes of a regular file, from `offset` on.
std::optional<std::string> readPart(const Path &path, std::uint64_t offset,
                                    std::size_t size);

/// Nothing if the process itself may not read it.
std::optional<std::string> readSeedFile(int processId, const Path &folder,
                                        const std::string &path);

} // namespace invivo
