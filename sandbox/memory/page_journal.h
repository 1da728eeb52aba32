// Undoes an execution's writes to the snapshot's memory.
//
// Forking for each execution, or copying all of memory, would take longer than
// most executions do. But executions of one call mostly write the same few
// pages, so only those are copied back.
//
// The guest's memory is a private, write-protected mapping of a file, the
// baseline. The first write to a page faults, and the handler makes the page
// writable and lists it as hot. After each execution the hot pages are copied
// from the baseline. They stay writable, so the steady state has no fault and
// no system call, and its cost does not depend on how much memory there is.
//
// A range that the guest maps or protects by itself cannot be tracked so. It is
// surrendered to the guest, and mapped anew after the execution.
//
// Invariants:
//  - A tracked page is writable only while it is hot or surrendered, or while
//    all are.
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
    std::uint64_t offsetInFile = 0;
    /// False for the shadow and for the guest kernel's records.
    bool isGuests = false;
    /// No file was behind it in the host.
    bool isAnonymous = false;
  };

  /// They are sorted and already write-protected, and outlive the journal.
  void track(std::span<const Region> all) { regions = all; }

  const Region *regionAt(Address address) const;

  /// Lets the caller map or protect pages of one region as it likes, until
  /// restore() maps them anew. False if too many ranges are out.
  bool surrender(AddressRange range);
  /// The range's end if no part of it is out.
  Address firstSurrendered(AddressRange range) const;

  /// False if the address is not one that only we have protected.
  bool makeWritable(Address address);
  /// It should be writable, but a limit on memory has prevented that.
  bool staysProtected(Address address) const;

  void restore();

  /// Gives `visit` each page that can differ from the baseline, with its
  /// region. False if those are not known.
  template <class Visit> bool forEachWritten(Visit visit) const {
    if (areAllWritable || surrenderedCount > 0)
      return false;
    for (const HotPage &page : std::span(hot).first(hotCount))
      visit(AddressRange{page.address, page.address + pageSize}, *page.region);
    return true;
  }

  /// No page of `range` below this can have been written.
  Address lowestWritable(AddressRange range) const;

  bool isSurrendered(AddressRange range) const;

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

  void takeBackSurrendered();
  void unprotectAll();
  void restoreAll();
  void evictIdlePages();

  std::span<const Region> regions;
  std::array<AddressRange, 1024> surrendered{};
  std::size_t surrenderedCount = 0;
  std::array<HotPage, maxHotPages> hot{};
  std::size_t hotCount = 0;
  bool areAllWritable = false;
  bool wasRefused = false;
  /// What the last fault made writable.
  AddressRange lastRun;
  std::uint64_t restores = 0;
};

inline constinit PageJournal journal;

} // namespace invivo::sandbox
