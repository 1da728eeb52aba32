// The host's heap during a capture. It leaves a red zone around every block,
// holds freed blocks back for a while, and can list both, so that the sandbox
// can check objects that are older than the snapshot.
//
// Valid before any constructor has run.
#pragma once

#include "capture/runtime/protocol.h"

namespace invivo::runtime {

/// Returns 0 if there is no memory. `alignment` is a power of two.
Address allocate(std::uint64_t size, std::uint64_t alignment, bool zeroed,
                 Address caller);

/// Returns false unless `address` is a live block.
bool release(Address address, Address caller);

/// Changes a live block's size where it has room for that.
bool resizeInPlace(Address address, std::uint64_t size);

/// The size of a live block, or -1.
std::int64_t sizeOf(Address address);

/// Whether the address is in the arena at all.
bool owns(Address address);

/// For a single-threaded process.
void walkHeap(void (*visit)(const protocol::HeapEntry &, void *),
              void *context);

/// Takes no lock. The bytes from there to the end of a live block,
/// or 0 if that is not known.
std::uint64_t restOfBlock(Address address);

/// With the lock held. Until then freed blocks are soon used again, which keeps
/// the shells and compilers of a test suite quick.
void startQuarantine();

} // namespace invivo::runtime
