// Puts a snapshot's memory at its own addresses in this process, for good.
#pragma once

#include "capture/image/image.h"
#include "sandbox/memory/page_journal.h"

namespace invivo::sandbox {

class GuestMemory {
public:
  /// The snapshot's mappings, with its stack extended to its limit, and room
  /// after `programBreak` unless that is 0.
  GuestMemory(const Snapshot &snapshot, Address programBreak);

  /// Takes the addresses. False if this process is using one of them.
  bool reserve() const;

  /// Before `load`: the mapping there is to be writable, whatever it was.
  void allowWrites(Address address);

  /// Afterwards all is filled in and writable. That includes the guest kernel's
  /// area, and the shadow of the guest's memory and of `alsoChecked`.
  Result<> load(const Image &image, std::vector<AddressRange> alsoChecked);
  /// Gives what the guest could not write its real protection.
  void protectCode() const;
  /// Makes the present content the baseline, and starts the journal.
  Result<> seal();

  /// From the program break to its limit.
  AddressRange breakRoom() const { return breakRange; }
  /// The stack that the point was called on, down to its limit.
  AddressRange stack() const { return stackRange; }
  /// Lets the main thread's go beyond that, until the journal next restores.
  /// Returns what the point's stack then spans.
  AddressRange openSpareStack() const;
  std::vector<AddressRange> ranges() const;

private:
  struct Area {
    AddressRange range;
    int protection = 0;
    const std::vector<SavedPage> *pages = nullptr;
    bool isGuests = true;
    bool isAnonymous = true;
    std::uint64_t offsetInFile = 0;
  };

  void addBreakRoom(Address programBreak);
  void addShadow(std::vector<AddressRange> checked);

  std::vector<Area> areas;
  AddressRange stackRange;
  /// Part of the guard below the main thread's stack.
  AddressRange spareRange;
  AddressRange breakRange;
  std::uint64_t baselineSize = 0;
  std::vector<PageJournal::Region> regions;
};

} // namespace invivo::sandbox
