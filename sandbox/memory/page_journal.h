// Undoes an execution's writes to the snapshot's memory.
//
// That memory is a private, write-protected mapping of a baseline. The first
// write to a page faults and makes it hot. Hot pages are copied back after each
// execution and stay writable, so the steady state makes no system call, and
// its cost depends on what is written, not on what exists.
//
// Invariants:
//  - A tracked page is writable only while it is hot, or while all are.
//  - After restore(), every tracked page equals the baseline.
//  - Storage is reserved up front: makeWritable() runs in the fault handler.
#pragma once

#include "typesys/support/address.h"

#include <array>
#include <span>

namespace invivo::sandbox {

class PageJournal {
public:
  struct Region {
    AddressRange range;
    int protection = 0;
    const std::uint8_t *baseline = nullptr;
    /// A byte for each page, zero at first.
    bool *isHot = nullptr;
  };

  /// They are sorted and already write-protected, and outlive the journal.
  void track(std::span<const Region> all) { regions = all; }

  /// False if the address is not one that only we have protected.
  bool makeWritable(Address address);

  void restore();

  /// No page of `range` below this can have been written.
  Address lowestWritable(AddressRange range) const;

private:
  struct HotPage {
    Address address;
    const Region *region;
    /// Consecutive looks that found it unchanged.
    unsigned idle;

    std::uint64_t offset() const { return address - region->range.begin; }
  };

  /// Each scattered page costs two of the 65,530 mappings that Linux allows.
  static constexpr std::size_t maxHotPages = 8192;

  void unprotectAll();
  void restoreAll();
  void evictIdlePages();

  std::span<const Region> regions;
  std::array<HotPage, maxHotPages> hot{};
  std::size_t hotCount = 0;
  bool areAllWritable = false;
  /// What the last fault made writable.
  AddressRange lastRun;
  std::uint64_t restores = 0;
};

inline constinit PageJournal journal;

} // namespace invivo::sandbox
