// What the guest maps. A mapped file is a copy, which for a shared mapping is
// brought into line with the file around each use of the file.
#pragma once

#include "sandbox/kernel/files/nodes.h"

namespace invivo::sandbox {

struct GuestMapping {
  AddressRange range;
  int protection = 0;
  /// Null for anonymous memory.
  Node *file = nullptr;
  std::uint64_t offset = 0;
  bool isShared = false;
  /// Against the memory limit. Stacks and reservations are not.
  bool isCounted = false;
  /// It is shared, and its file was not opened for writing.
  bool staysReadOnly = false;
  /// The C library has made it for one thread.
  bool isStack = false;
  GuestMapping *next = nullptr;
};

struct Mappings {
  /// Those of this execution, and shared files that the host had mapped.
  GuestMapping *first = nullptr;
  /// What it has unmapped of the snapshot's memory. Only the ranges count.
  GuestMapping *holes = nullptr;
  /// Its guard regions, each with the protection that lies beneath.
  GuestMapping *guards = nullptr;
  std::uint64_t countedBytes = 0;
  Address programBreak = 0;
  AddressRange breakRoom;
  /// The execution has made memory unreadable, which may hold pointers.
  bool hasHiddenPages = false;
};

inline constinit Mappings *mappings = nullptr;

bool reserveMappedArea();
/// With `keepsRestored`, the pages that `protectRestored` has last left stay,
/// unless an execution has changed how they are mapped.
void resetMappings(bool keepsRestored);
/// The end of the addresses that this execution has used for mappings.
Address endOfMappings();
/// These two are for records that were copied from an earlier execution. The
/// first returns true if their pages have stayed. Otherwise it maps them as
/// writable zeros, to be filled before the second.
bool restoreMappings(Address end);
void protectRestored();

void addMapping(const GuestMapping &mapping);
/// Without the pages beyond the end of a file that the execution has mapped.
AddressRange backedPart(const GuestMapping &mapping);
/// Of that, what may still be read: not what lies below the frames of a thread.
/// `top` is the running thread's stack pointer.
AddressRange livePart(const GuestMapping &mapping, Address top);
/// Empty unless it is an accessible one of those above. It starts after any
/// guard region.
AddressRange mappingHolding(Address address);

/// For a page that refused an access: whether it is no part of a program, and
/// not ours to guard.
bool isProtectedByGuest(Address address);

void takeSharedWrites(Node &file);
void showInSharedMappings(const Node &file);

} // namespace invivo::sandbox
