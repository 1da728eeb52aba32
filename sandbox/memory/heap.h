// The guest's heap during executions: the snapshot's blocks, which can only be
// freed, and new ones from a bump allocator that reset() rewinds.
//
// Freed blocks are only reused after a quarantine. New memory is filled with a
// fixed byte, so nothing of one execution shows in the next.
#pragma once

#include "capture/runtime/size_classes.h"
#include "sandbox/guest/execution.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

namespace invivo::sandbox {

/// Blocks have to be released by the family of functions that made them.
enum class Family : std::uint8_t { Malloc, New, NewArray };

struct BlockInfo {
  AddressRange range;
  bool isFreed = false;
  /// The record of a block that is older than the snapshot.
  const HeapBlock *captured = nullptr;
  /// For a newer one, as in its chunk.
  std::uint32_t caller = 0;
  std::uint32_t ordinal = 0;
};

class Heap {
public:
  struct Chunk {
    Address address;
    std::uint64_t size;
    /// In the quarantine, then in its class's free list.
    Chunk *next;
    std::uint32_t capacity;
    /// Among the execution's allocations, from 1; 0 for any other block.
    std::uint32_t ordinal;
    /// A hash of the address of the call that made it.
    std::uint32_t caller;
    bool isFreed;
    bool isArgument;
    Family family;
  };

  /// Chunks in the order of their addresses.
  struct Area {
    Chunk *chunks = nullptr;
    std::size_t count = 0;
    Address top = 0;

    std::span<Chunk> used() const { return {chunks, count}; }
  };

  static constexpr std::uint64_t largestSmallChunk = megabyte;

  /// How far an execution has come, less what `forEachRecord` gives.
  struct Progress {
    Area small;
    Area large;
    std::size_t capturedFreeCount = 0;
    std::uint64_t liveBytes = 0;
    std::uint64_t movedBytes = 0;
    std::uint32_t allocations = 0;
    std::int64_t leakCheckDisablers = 0;
    Chunk *oldestFreed = nullptr;
    Chunk *newestFreed = nullptr;
    std::uint64_t quarantined = 0;
    bool hasReusable = false;
  };

  /// Poisons what the snapshot's heap does not use. `blocks` outlives this.
  bool initialize(std::span<const AddressRange> regions,
                  std::span<const HeapBlock> blocks);

  /// Blocks made so far become permanent.
  void keepCurrentBlocks();
  void reset();

  /// For an execution with no argument blocks.
  Progress progress() const;
  /// The heap's own memory that goes with that.
  template <class Visit> void forEachRecord(Visit visit) const {
    const auto visitAll = [&](const auto *first, std::size_t count) {
      visit(AddressRange{addressOf(first), addressOf(first + count)});
    };
    visitAll(small.chunks, small.count);
    visitAll(large.chunks, large.count);
    visitAll(capturedFrees, capturedFreeCount);
    visitAll(reusable.data(), hasReusable ? reusable.size() : 0);
  }
  /// After reset(), and with those records copied back. The content of the live
  /// blocks and the shadow of the small ones are left to the caller.
  bool resume(const Progress &progress);

  bool hasRoomFor(std::uint64_t size) const {
    return size <= limit && liveBytes + size <= limit;
  }
  std::uint64_t bytesInUse() const { return liveBytes; }

  /// These are for guest code, and end the execution on a fault. `caller` names
  /// the C function for the report. `size` is that of a sized delete, or 0.
  [[gnu::always_inline]] Address allocate(std::uint64_t size,
                                          std::uint64_t alignment, bool zeroed,
                                          const char *caller,
                                          Family family = Family::Malloc) {
    // This function is inlined, so the return address is that of the hook.
    return allocateFor(addressOf(__builtin_return_address(0)), size, alignment,
                       zeroed, caller, family);
  }
  void release(Address address, const char *caller,
               Family family = Family::Malloc, std::uint64_t size = 0);
  /// Of a block that `release` would accept.
  std::uint64_t liveSize(Address address, const char *caller);

  /// For realloc, which moves a block so that a stale pointer shows. Only once
  /// an execution has copied much does a block stay, where it has the room.
  bool resizeInPlace(Address address, std::uint64_t size);

  /// As __lsan_ignore_object: it is no leak, and nor is what it points to.
  void ignoreBlockAt(Address address);
  /// While above 0, that goes for every new block.
  std::int64_t leakCheckDisablers = 0;

  /// Before an execution: a block that stands in for the host's buffer at
  /// `original`. Releasing either releases both. 0 if there is no memory.
  Address allocateArgument(std::uint64_t size, Address original);
  /// Zeroed, and not among the execution's allocations. 0 if there is no
  /// memory.
  Address allocateForDriver(std::uint64_t size, Family family);
  /// The guest unmaps a range. True if that is an argument's block.
  bool releaseArgumentsIn(AddressRange range);

  /// Zeroes a part of a live large block without touching the pages that are
  /// still fresh. False if it is no such part.
  bool clearLarge(AddressRange range) const;

  /// Whether the pages are the heap's. Their protection may then be changed
  /// until reset().
  bool lendPages(AddressRange range);

  /// The block that holds the address, or else the nearest in its region.
  std::optional<BlockInfo> findNear(Address address) const;

  /// The small and the large ones, each by address. Freed ones are among them.
  std::array<std::span<const Chunk>, 2> chunks() const {
    return {small.used(), large.used()};
  }
  /// The snapshot's blocks that this execution has freed.
  template <class Visit> void forEachCapturedFree(Visit visit) const {
    for (const std::size_t index : std::span(capturedFrees, capturedFreeCount))
      visit(captured[index]);
  }
  bool isAllReadable() const { return !hasLentPages; }

  /// For each of the execution's first allocations, a hash of where it was
  /// called and how deep in the stack.
  std::span<const std::uint32_t> allocationSites() const {
    return std::span(sites).first(
        std::min<std::size_t>(allocations, sites.size()));
  }
  std::uint32_t allocationCount() const { return allocations; }
  bool hasFailedAllocation() const {
    return failingAllocation != 0 && allocations >= failingAllocation;
  }

  /// AddressSanitizer's fill byte. Used as a pointer or a size, it fails at
  /// once.
  static constexpr std::uint8_t freshByte = 0xbe;

  /// From 1; 0 for none. Its stack is kept in `watch`.
  std::uint32_t failingAllocation = 0;

  /// What the arguments' blocks span, with the byte after them. JIT code reads
  /// it.
  AddressRange argumentRange;

  /// Only for waypoints, which clear it. JIT code reads it.
  std::uint64_t allocatedBytes = 0;

  /// On the live bytes that an execution allocates.
  std::uint64_t limit = 0;
  /// Whether allocate() then returns 0, instead of reporting a fault.
  bool returnsNullOverLimit = false;
  /// The guest's operator new, by which its older blocks are known. Empty where
  /// new and delete are not ours, and so look like malloc and free.
  std::span<const AddressRange> operatorNew;

  /// Stacks are too dear to record for every block. A faulty execution is run
  /// again, with the block at fault watched.
  struct Watch {
    Address block = 0;
    Trace allocated;
    Trace freed;
    Trace failed;
    /// Of the latest allocation or release, whatever its block.
    bool keepsLatest = false;
    Trace latest;
  } watch;

private:
  struct Argument {
    Chunk *chunk;
    Address original;
  };

  Address allocateFor(Address returnAddress, std::uint64_t size,
                      std::uint64_t alignment, bool zeroed, const char *caller,
                      Family family);
  void noteRelease(Address address);
  Chunk *place(std::uint64_t size, std::uint64_t alignment, bool zeroed);
  Chunk *takeSmallChunk(std::uint64_t size, std::uint64_t alignment);
  Chunk *takeLargeChunk(std::uint64_t size, std::uint64_t alignment);
  bool resizeLarge(Chunk &chunk, std::uint64_t size);
  bool commitSmallArea(Address end);
  void quarantine(Chunk &chunk);
  void markFreed(Chunk &chunk);
  void releaseCaptured(Address address, const char *caller, Family family,
                       std::uint64_t size);
  void releaseArgument(Chunk &chunk, const char *caller, Family family);
  Chunk *chunkAt(Address address) const;
  /// For an address with no chunk. Ends the execution unless it is a live
  /// block.
  std::size_t liveCapturedBlock(Address address, const char *caller) const;

  std::span<const AddressRange> capturedRegions;
  std::span<const HeapBlock> captured;
  /// A byte for each captured block, and the indexes of those that are set.
  bool *isCapturedFreed = nullptr;
  std::size_t *capturedFrees = nullptr;
  std::size_t capturedFreeCount = 0;

  std::array<Argument, 64> arguments{};
  std::size_t argumentCount = 0;

  Area small;
  Area large;
  Area permanentSmall;
  Area permanentLarge;
  Address committed = 0;
  bool hasLentPages = false;
  std::uint64_t liveBytes = 0;
  std::uint64_t movedBytes = 0;
  std::uint32_t allocations = 0;
  std::array<std::uint32_t, 1 << 16> sites{};

  Chunk *oldestFreed = nullptr;
  Chunk *newestFreed = nullptr;
  std::uint64_t quarantined = 0;
  bool hasReusable = false;
  std::array<Chunk *, sizeClassOf(largestSmallChunk) + 1> reusable{};
};

inline constinit Heap heap;

} // namespace invivo::sandbox
