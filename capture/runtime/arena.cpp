// Memory comes in aligned segments. One holds equal chunks of a size class, or
// a single large chunk. Its header and the chunks' records come first, apart
// from the blocks, where a host's small overflows cannot reach them.
#include "capture/runtime/arena.h"

#include "capture/image/unwritten.h"
#include "capture/runtime/manual_poison.h"
#include "capture/runtime/size_classes.h"
#include "capture/runtime/spin_lock.h"

#include <sys/mman.h>

#include <cstring>
#include <utility>

namespace invivo::runtime {
namespace {

constexpr std::uint64_t segmentAlignment = megabyte;
constexpr std::uint64_t largestSmallChunk = 128 * std::uint64_t{1024};
constexpr std::uint64_t largestBlock = 1ULL << 46;
constexpr std::uint64_t quarantineLimit = 16 * megabyte;
constexpr std::uint64_t leadingRedZone = 256;
constexpr Address addressLimit = 1ULL << 47;

struct Chunk {
  HeapBlock block;
  /// In the quarantine, then in its class's free list.
  Chunk *next;
  /// Some places further on in the quarantine. It is only prefetched, as what
  /// comes out of there has left the processor's caches.
  const Chunk *ahead;
};

struct Segment {
  Segment *previous;
  Segment *next;
  std::uint64_t mappedSize;
  Address firstChunk;
  std::uint64_t stride;
  std::uint64_t capacity;
  std::uint64_t used;

  Chunk *chunks() { return reinterpret_cast<Chunk *>(this + 1); }
  bool isLarge() const { return stride > largestSmallChunk; }
  Address startOf(const Chunk &chunk) {
    return firstChunk + (&chunk - chunks()) * stride;
  }
};

struct SizeClass {
  Segment *filling;
  Chunk *reusable;
};

constinit Segment *segments = nullptr;
constinit std::array<SizeClass, sizeClassOf(largestSmallChunk) + 1> classes{};
constinit Chunk *oldestFreed = nullptr;
constinit Chunk *newestFreed = nullptr;
/// Only small ones, whose records stay mapped.
constinit std::array<Chunk *, 16> latestFreed{};
constinit std::size_t freedCount = 0;
constinit std::uint64_t quarantined = 0;
constinit std::uint64_t quarantineRoom = 64 << 10;
/// A bit for each place where a segment starts.
constinit std::uint8_t *segmentBits = nullptr;

Address mapMemory(std::uint64_t size, int flags = 0) {
  const long result = rawSyscall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return result < 0 ? 0 : result;
}

void markSegment(Address start, bool isPresent) {
  const std::uint64_t index = start / segmentAlignment;
  const unsigned bit = 1U << index % 8;
  std::uint8_t &bits = segmentBits[index / 8];
  bits = isPresent ? bits | bit : bits & ~bit;
}

/// A block never starts a segment, and is at most one alignment into it.
Segment *segmentOf(Address address) {
  const std::uint64_t index = (address - 1) / segmentAlignment;
  if (!segmentBits || address - 1 >= addressLimit ||
      (segmentBits[index / 8] & 1U << index % 8) == 0)
    return nullptr;
  auto *segment = pointerAt<Segment>(index * segmentAlignment);
  // A short segment shares its megabyte with other mappings.
  return address - addressOf(segment) < segment->mappedSize ? segment : nullptr;
}

Segment *createSegment(std::uint64_t size, std::uint64_t blockAlignment) {
  if (!segmentBits)
    segmentBits = pointerAt(
        mapMemory(addressLimit / segmentAlignment / 8, MAP_NORESERVE));
  const std::uint64_t alignment = std::max(blockAlignment, segmentAlignment);
  const Address mapped = segmentBits ? mapMemory(size + alignment) : 0;
  if (mapped == 0)
    return nullptr;
  const Address start =
      alignUp(mapped + segmentAlignment, alignment) - segmentAlignment;
  if (start > mapped)
    rawSyscall(SYS_munmap, mapped, start - mapped);
  rawSyscall(SYS_munmap, start + size, mapped + alignment - start);
  auto *segment = pointerAt<Segment>(start);
  segment->mappedSize = size;
  segment->next = segments;
  if (segments)
    segments->previous = segment;
  segments = segment;
  markSegment(start, true);
  return segment;
}

void destroySegment(Segment *segment) {
  (segment->previous ? segment->previous->next : segments) = segment->next;
  if (segment->next)
    segment->next->previous = segment->previous;
  markSegment(addressOf(segment), false);
  rawSyscall(SYS_munmap, segment, segment->mappedSize);
}

Chunk *takeSmallChunk(std::uint64_t size) {
  SizeClass &sizeClass = classes[sizeClassOf(size)];
  if (Chunk *chunk = sizeClass.reusable) {
    sizeClass.reusable = chunk->next;
    return chunk;
  }
  Segment *&segment = sizeClass.filling;
  if (!segment || segment->used == segment->capacity) {
    segment = createSegment(segmentAlignment, 1);
    if (!segment)
      return nullptr;
    segment->stride = roundToSizeClass(size);
    segment->capacity = (segmentAlignment - 2 * leadingRedZone) /
                        (segment->stride + sizeof(Chunk));
    segment->firstChunk = alignUp(
        addressOf(segment->chunks() + segment->capacity) + leadingRedZone, 16);
  }
  return &segment->chunks()[segment->used++];
}

Chunk *takeLargeChunk(std::uint64_t size, std::uint64_t alignment) {
  const std::uint64_t lead = std::clamp(alignment, pageSize, segmentAlignment);
  // Room to grow, so that a buffer enlarged in small steps is seldom copied.
  const std::uint64_t stride = alignUp(
      std::max(size, largestSmallChunk) + std::min(size / 4, 64 * megabyte) + 1,
      pageSize);
  Segment *segment = createSegment(lead + stride, alignment);
  if (!segment)
    return nullptr;
  segment->firstChunk = addressOf(segment) + lead;
  segment->stride = stride;
  segment->capacity = segment->used = 1;
  return segment->chunks();
}

Segment *segmentOf(const Chunk *chunk) {
  return pointerAt<Segment>(alignDown(addressOf(chunk), segmentAlignment));
}

Chunk *liveChunkAt(Address address) {
  Segment *segment = segmentOf(address);
  if (!segment)
    return nullptr;
  const std::uint64_t index = (address - segment->firstChunk) / segment->stride;
  if (index >= segment->used)
    return nullptr;
  Chunk *chunk = &segment->chunks()[index];
  return chunk->block.address == address &&
                 chunk->block.state == HeapBlock::State::Live
             ? chunk
             : nullptr;
}

/// A large block gives its pages back at once, and counts as little.
std::uint64_t quarantineCost(const Segment *segment) {
  return std::min(segment->stride, quarantineLimit / 16);
}

void recycleOldest() {
  Chunk *chunk = oldestFreed;
  oldestFreed = chunk->next;
  __builtin_prefetch(chunk->ahead, 1);
  __builtin_prefetch(pointerAt(addressOf(chunk->ahead) + sizeof(Chunk) - 1), 1);
  __builtin_prefetch(pointerAt(chunk->block.address), 1);
  Segment *segment = segmentOf(chunk);
  quarantined -= quarantineCost(segment);
  if (segment->isLarge()) {
    destroySegment(segment);
    return;
  }
  SizeClass &sizeClass = classes[sizeClassOf(segment->stride)];
  chunk->next = sizeClass.reusable;
  sizeClass.reusable = chunk;
}

} // namespace

Address allocate(std::uint64_t size, std::uint64_t alignment, bool zeroed,
                 Address caller) {
  if (size > largestBlock || alignment > largestBlock)
    return 0;
  const bool isOveraligned = alignment > 16;
  const std::uint64_t needed = size + redZoneFor(size);
  const std::uint64_t withSlack = needed + (isOveraligned ? alignment : 0);
  const bool isSmall = withSlack <= largestSmallChunk;
  Address address = 0;
  {
    const StateGuard guard;
    Chunk *chunk =
        isSmall ? takeSmallChunk(withSlack) : takeLargeChunk(needed, alignment);
    if (!chunk)
      return 0;
    address = alignUp(segmentOf(chunk)->startOf(*chunk), alignment);
    chunk->block = {.address = address,
                    .size = size,
                    .allocatedBy = caller,
                    .state = HeapBlock::State::Live,
                    .origin = isOveraligned ? HeapBlock::Origin::Memalign
                                            : HeapBlock::Origin::Malloc};
  }
  if (zeroed && isSmall)
    std::memset(pointerAt(address), 0, size);
  // Blocks are aligned to the pattern, and followed by a red zone.
  for (std::uint64_t at = 0; !zeroed && at < std::min(size, mostUnwrittenBytes);
       at += sizeof unwrittenWords)
    __builtin_memcpy(pointerAt(address + at), &unwrittenWords,
                     sizeof unwrittenWords);
  return address;
}

bool release(Address address, Address caller) {
  const StateGuard guard;
  Chunk *chunk = liveChunkAt(address);
  if (!chunk)
    return false;
  chunk->block.state = HeapBlock::State::Freed;
  chunk->block.freedBy = caller;
  forgetPoison({address, address + chunk->block.size});
  chunk->next = nullptr;
  const Segment *segment = segmentOf(chunk);
  if (segment->isLarge())
    rawSyscall(SYS_madvise, segment->firstChunk, segment->stride,
               MADV_DONTNEED);
  else if (Chunk *earlier = std::exchange(
               latestFreed[freedCount++ % latestFreed.size()], chunk))
    earlier->ahead = chunk;
  (oldestFreed ? newestFreed->next : oldestFreed) = chunk;
  newestFreed = chunk;
  quarantined += quarantineCost(segment);
  while (quarantined > quarantineRoom)
    recycleOldest();
  return true;
}

bool resizeInPlace(Address address, std::uint64_t size) {
  const StateGuard guard;
  Chunk *chunk = liveChunkAt(address);
  if (!chunk || size > largestBlock || size < chunk->block.size / 2)
    return false;
  Segment *segment = segmentOf(chunk);
  if (address + size + redZoneFor(size) >
      segment->startOf(*chunk) + segment->stride)
    return false;
  forgetPoison({address, address + chunk->block.size});
  chunk->block.size = size;
  return true;
}

std::int64_t sizeOf(Address address) {
  const StateGuard guard;
  const Chunk *chunk = liveChunkAt(address);
  return chunk ? static_cast<std::int64_t>(chunk->block.size) : -1;
}

std::uint64_t restOfBlock(Address address) {
  Segment *segment = segmentOf(address);
  const std::uint64_t index =
      segment ? (address - segment->firstChunk) / segment->stride : 0;
  if (!segment || index >= segment->used)
    return 0;
  const HeapBlock &block = segment->chunks()[index].block;
  return block.state == HeapBlock::State::Live &&
                 address - block.address < block.size
             ? block.address + block.size - address
             : 0;
}

void startQuarantine() { quarantineRoom = quarantineLimit; }

bool owns(Address address) {
  const StateGuard guard;
  return segmentOf(address) != nullptr;
}

void walkHeap(void (*visit)(const protocol::HeapEntry &, void *),
              void *context) {
  using Kind = protocol::HeapEntry::Kind;
  for (Segment *segment = segments; segment; segment = segment->next) {
    visit({Kind::Region,
           {.address = addressOf(segment), .size = segment->mappedSize}},
          context);
    for (std::uint64_t i = 0; i < segment->used; ++i)
      visit({Kind::Block, segment->chunks()[i].block}, context);
  }
  visit({Kind::End, {}}, context);
}

} // namespace invivo::runtime
