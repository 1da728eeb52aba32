// The real pages behind the guest's mappings, kept in step with their records.
#pragma once

#include "sandbox/kernel/files/mappings.h"

#include <sys/mman.h>

namespace invivo::sandbox {

inline constexpr int readWrite = PROT_READ | PROT_WRITE;

bool mapZeros(AddressRange range, int protection, int how = MAP_FIXED);
long protect(AddressRange range, int protection);
/// Whether the pages are all the guest's. They may then be mapped or protected.
bool claim(AddressRange range);
void fillFromFile(const GuestMapping &mapping, AddressRange part);
/// Linux gives SIGBUS for the pages that lie wholly beyond the file's end.
void applyProtection(const GuestMapping &mapping);
/// After the pages have been given `protection`. Only its removal ends a guard.
void keepGuards(AddressRange range, int protection);

/// Chooses the address unless `isFixed`. Returns it, or -errno.
long place(GuestMapping mapping, bool isFixed);
void forget(AddressRange range);

GuestMapping *mappingAt(Address address,
                        GuestMapping *mapping = mappings->first);
/// What is known of the mapping that holds the address; empty if nothing.
GuestMapping describeMapping(Address address);
void splitAt(Address address, GuestMapping *list);

/// Visits each piece that lies in the range, and drops it if told to.
template <class Visit>
void forEachPiece(AddressRange range, Visit isDropped,
                  GuestMapping *&list = mappings->first) {
  splitAt(range.begin, list);
  splitAt(range.end, list);
  for (GuestMapping **link = &list; *link;) {
    GuestMapping &piece = **link;
    const bool isInside = range.overlaps(piece.range);
    if (isInside && piece.file)
      takeSharedWrites(*piece.file);
    if (isInside && isDropped(piece))
      *link = piece.next;
    else
      link = &piece.next;
  }
}

} // namespace invivo::sandbox
