// Puts a snapshot's memory at its own addresses in this process, for good.
#pragma once

#include "capture/image/image.h"
#include "sandbox/memory/page_journal.h"

namespace invivo::sandbox {

class GuestMemory {
public:
  /// The snapshot's mappings, with its stack extended to its limit.
  explicit GuestMemory(const Snapshot &snapshot);

  /// Takes the addresses. False if this process is using one of them.
  bool reserve() const;

  /// Afterwards all is filled in and writable.
  Result<> load(const Image &image);
  /// Gives what the guest could not write its real protection.
  void protectCode() const;
  /// Makes the present content the baseline, and starts the journal.
  Result<> seal();

  /// From the stack's limit to the point's entry.
  AddressRange stack() const { return stackRange; }
  std::vector<AddressRange> ranges() const;

private:
  struct Area {
    AddressRange range;
    int protection = 0;
    const std::vector<SavedPage> *pages = nullptr;
  };

  std::vector<Area> areas;
  AddressRange stackRange;
  FileDescriptor baseline;
  std::uint64_t baselineSize = 0;
  std::vector<PageJournal::Region> regions;
};

} // namespace invivo::sandbox
