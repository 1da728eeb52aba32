// A small chunk is [header | block | red zone]; the header only caches the
// index of its record, since unchecked code can overwrite it. The small area's
// shadow is poisoned except for live blocks. A large block has pages of its
// own, which become inaccessible when it is freed, so its shadow is never
// written.
#include "sandbox/memory/heap.h"

#include "capture/runtime/raw_syscall.h"
#include "sandbox/guest/control.h"
#include "sandbox/guest/variations.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/anonymous_pages.h"
#include "sandbox/memory/lazy_areas.h"
#include "sandbox/memory/shadow.h"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <cstring>

namespace invivo::sandbox {
namespace {

constexpr std::uint64_t headerSize = 16;
constexpr std::uint64_t quarantineLimit = 32 * megabyte;
/// What the small area keeps mapped between executions.
constexpr std::uint64_t retainedSize = 64 * megabyte;
constexpr std::size_t maxChunks = 1ULL << 28;
/// By realloc in one execution, which takes about a millisecond.
constexpr std::uint64_t mostMovedBytes = 8 * megabyte;

long mapMemory(Address at, std::uint64_t size, int protection, int flags) {
  return rawSyscall(SYS_mmap, at, size, protection,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

template <class T> bool reserveArray(T *&array, std::size_t count) {
  const std::uint64_t size = alignUp((count + 1) * sizeof(T), pageSize);
  const long start = mapMemory(0, size, PROT_NONE, 0);
  array = pointerAt<T>(start);
  return start > 0 && addLazyArea({addressOf(array), addressOf(array) + size});
}

void makeInaccessible(AddressRange range) {
  mapMemory(range.begin, range.size(), PROT_NONE, MAP_FIXED);
}

/// The first large blocks keep their pages, which the next one there clears.
constexpr Address endOfKeptPages = largeBlockArea.begin + mostKeptSize;

void withdrawLarge(AddressRange range) {
  const Address border = std::clamp(endOfKeptPages, range.begin, range.end);
  if (range.begin < border && rawSyscall(SYS_mprotect, range.begin,
                                         border - range.begin, PROT_NONE) != 0)
    makeInaccessible({range.begin, border});
  if (border < range.end)
    makeInaccessible({border, range.end});
}

AddressRange granulesOf(Address address, std::uint64_t size) {
  return {address, alignUp(address + size, shadowGranule)};
}

AddressRange pagesOfLarge(Address address, std::uint64_t size) {
  return {address - pageSize, alignUp(address + size, pageSize) + pageSize};
}

/// Makes a large block's pages usable zeros, between red zones.
bool openLarge(Address address, std::uint64_t size) {
  const AddressRange pages = pagesOfLarge(address, size);
  if (rawSyscall(SYS_mprotect, pages.begin, pages.size(),
                 PROT_READ | PROT_WRITE) != 0)
    return false;
  if (pages.begin < endOfKeptPages)
    zeroPages({pages.begin, std::min(pages.end, endOfKeptPages)});
  poison({pages.begin, address}, Poison::HeapRedZone);
  poison({address + size, pages.end}, Poison::HeapRedZone);
  return true;
}

/// Most are too small to pay for a call of memset. Capacities are multiples of
/// the step.
void fillChunk(Address start, std::uint64_t size, std::uint8_t value) {
  constexpr std::uint64_t step = 16;
  constexpr std::uint64_t mostSteps = 8;
  if (size > mostSteps * step) {
    std::memset(pointerAt(start), value, size);
    return;
  }
  for (std::uint64_t i = 0; i < mostSteps; ++i)
    __builtin_memset(
        pointerAt(start + std::min(i * step, alignDown(size - 1, step))), value,
        step);
}

void checkRelease(bool isRightFamily, std::uint64_t blockSize, Address address,
                  const char *caller, std::uint64_t claimedSize) {
  if (!isRightFamily)
    reportFault(
        {.kind = Fault::WrongRelease, .address = address, .function = caller});
  if (claimedSize != 0 && claimedSize != blockSize)
    reportFault({.kind = Fault::WrongDeleteSize,
                 .address = address,
                 .size = claimedSize,
                 .function = caller});
}

/// Of blocks sorted by address, the one that holds `address` or is closest.
template <class Block>
const Block *nearest(std::span<Block> blocks, Address address) {
  const auto after =
      std::ranges::upper_bound(blocks, address, {}, &Block::address);
  if (after == blocks.begin())
    return blocks.empty() ? nullptr : &*after;
  const Block &before = *(after - 1);
  const Address end = before.address + before.size;
  return after == blocks.end() || address < end ||
                 address - end <= after->address - address
             ? &before
             : &*after;
}

} // namespace

bool Heap::initialize(std::span<const AddressRange> regions,
                      std::span<const HeapBlock> blocks) {
  capturedRegions = regions;
  captured = blocks;
  auto block = blocks.begin();
  for (const AddressRange region : regions) {
    Address gap = region.begin;
    for (; block != blocks.end() && block->address < region.end; ++block) {
      poison({gap, block->address}, Poison::HeapRedZone);
      gap = block->address + block->size;
      if (block->state == HeapBlock::State::Freed) {
        poison(granulesOf(block->address, block->size), Poison::Freed);
        gap = alignUp(gap, shadowGranule);
      }
    }
    poison({gap, region.end}, Poison::HeapRedZone);
  }

  committed = smallBlockArea.begin;
  small.top = smallBlockArea.begin + pageSize;
  large.top = largeBlockArea.begin;
  const AddressRange both = {smallBlockArea.begin, largeBlockArea.end};
  return mapMemory(both.begin, both.size(), PROT_NONE, MAP_FIXED_NOREPLACE) >
             0 &&
         enableShadowLazily(both) && reserveArray(small.chunks, maxChunks) &&
         reserveArray(large.chunks, maxChunks) &&
         reserveArray(isCapturedFreed, blocks.size()) &&
         reserveArray(capturedFrees, blocks.size());
}

void Heap::keepCurrentBlocks() {
  for (const Area &area : {small, large})
    for (Chunk &chunk : area.used())
      chunk.ordinal = 0;
  permanentSmall = small;
  permanentLarge = large;
  capturedFreeCount = 0;
}

void Heap::reset() {
  // The journal restores their shadow.
  for (const std::size_t index : std::span(capturedFrees, capturedFreeCount))
    isCapturedFreed[index] = false;
  capturedFreeCount = argumentCount = 0;
  argumentRange = {UINT64_MAX, 0};
  if (std::exchange(hasLentPages, false))
    rawSyscall(SYS_mprotect, smallBlockArea.begin,
               committed - smallBlockArea.begin, PROT_READ | PROT_WRITE);

  if (const Address kept = alignUp(permanentSmall.top, megabyte) + retainedSize;
      committed > kept) {
    makeInaccessible({kept, committed});
    discardShadow({kept, committed});
    committed = kept;
  }
  poison({permanentSmall.top, std::min(small.top, committed)},
         Poison::HeapRedZone);
  small = permanentSmall;
  if (large.top != permanentLarge.top) {
    withdrawLarge({permanentLarge.top, large.top});
    zeroPages(shadowPagesOf({permanentLarge.top, large.top}));
    large = permanentLarge;
  }
  liveBytes = movedBytes = quarantined = allocations = 0;
  leakCheckDisablers = 0;
  oldestFreed = nullptr;
  if (hasReusable)
    reusable = {};
  hasReusable = false;
}

Heap::Progress Heap::progress() const {
  return {small,       large,       capturedFreeCount,  liveBytes,
          movedBytes,  allocations, leakCheckDisablers, oldestFreed,
          newestFreed, quarantined, hasReusable};
}

bool Heap::resume(const Progress &progress) {
  if (const Address needed = progress.small.top + pageSize;
      needed > committed && !commitSmallArea(needed))
    return false;
  small = progress.small;
  large = progress.large;
  capturedFreeCount = progress.capturedFreeCount;
  liveBytes = progress.liveBytes;
  movedBytes = progress.movedBytes;
  allocations = progress.allocations;
  leakCheckDisablers = progress.leakCheckDisablers;
  oldestFreed = progress.oldestFreed;
  newestFreed = progress.newestFreed;
  quarantined = progress.quarantined;
  hasReusable = progress.hasReusable;
  for (const std::size_t index : std::span(capturedFrees, capturedFreeCount))
    isCapturedFreed[index] = true;
  return std::ranges::all_of(
      large.used().subspan(permanentLarge.count), [](const Chunk &chunk) {
        return chunk.isFreed || openLarge(chunk.address, chunk.size);
      });
}

bool Heap::commitSmallArea(Address end) {
  const RunnerScope scope;
  const AddressRange added = {committed, alignUp(end, megabyte)};
  if (added.end > smallBlockArea.end ||
      rawSyscall(SYS_mprotect, added.begin, added.size(),
                 PROT_READ | PROT_WRITE) != 0)
    return false;
  poison(added, Poison::HeapRedZone);
  committed = added.end;
  return true;
}

[[gnu::always_inline]] inline Heap::Chunk *
Heap::takeSmallChunk(std::uint64_t size, std::uint64_t alignment) {
  if (Chunk *&chunk = reusable[sizeClassOf(size)]; chunk && alignment <= 16) {
    Chunk *taken = chunk;
    chunk = chunk->next;
    poison(granulesOf(taken->address, taken->size), Poison::HeapRedZone);
    return taken;
  }
  const std::uint64_t capacity = roundToSizeClass(size);
  const Address address = alignUp(small.top + headerSize, alignment);
  // Keeps a page of poison ahead of the last block.
  const Address needed = address + capacity + pageSize;
  if (small.count == maxChunks ||
      (needed > committed && !commitSmallArea(needed)))
    return nullptr;
  small.top = address + capacity;
  *pointerAt<std::size_t>(address - headerSize) = small.count;
  small.chunks[small.count] = {
      .address = address, .capacity = static_cast<std::uint32_t>(capacity)};
  return &small.chunks[small.count++];
}

Heap::Chunk *Heap::takeLargeChunk(std::uint64_t size, std::uint64_t alignment) {
  const RunnerScope scope;
  const Address address =
      alignUp(large.top + pageSize, std::max(alignment, pageSize));
  const AddressRange pages = pagesOfLarge(address, size);
  if (pages.end > largeBlockArea.end || large.count == maxChunks ||
      !openLarge(address, size))
    return nullptr;
  // No two blocks share a page of shadow.
  const std::uint64_t roomToGrow = movedBytes > mostMovedBytes ? size / 2 : 0;
  large.top = alignUp(pages.end + roomToGrow + 1, pageSize * shadowGranule);
  large.chunks[large.count] = {.address = address};
  return &large.chunks[large.count++];
}

[[gnu::always_inline]] inline Heap::Chunk *
Heap::place(std::uint64_t size, std::uint64_t alignment, bool zeroed) {
  // The next chunk's header is part of the red zone.
  const std::uint64_t padded = size + redZoneFor(size) - headerSize;
  const bool isSmall = padded <= largestSmallChunk && alignment <= pageSize;
  Chunk *chunk = isSmall
                     ? takeSmallChunk(padded, std::max(alignment, headerSize))
                     : takeLargeChunk(size, alignment);
  if (!chunk)
    return nullptr;
  chunk->size = size;
  chunk->isFreed = chunk->isArgument = false;
  chunk->ordinal = 0;
  if (isSmall) {
    // reset() goes by the top, so that has to move first.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    unpoison({chunk->address, chunk->address + size});
    // Unchecked code may read on into the red zone.
    fillChunk(chunk->address, padded, zeroed ? 0 : freshByte);
  }
  return chunk;
}

bool Heap::resizeLarge(Chunk &chunk, std::uint64_t size) {
  const Address oldEnd = pagesOfLarge(chunk.address, chunk.size).end;
  const Address end = pagesOfLarge(chunk.address, size).end;
  const Address limit = &chunk == &large.used().back()
                            ? large.top
                            : alignDown((&chunk + 1)->address - pageSize,
                                        pageSize * shadowGranule);
  if (end >= limit)
    return false;
  if (end <= oldEnd)
    return true;
  const RunnerScope scope;
  if (rawSyscall(SYS_mprotect, oldEnd, end - oldEnd, PROT_READ | PROT_WRITE) !=
      0)
    return false;
  if (oldEnd < endOfKeptPages)
    zeroPages({oldEnd, std::min(end, endOfKeptPages)});
  poison({oldEnd, end}, Poison::HeapRedZone);
  return true;
}

bool Heap::resizeInPlace(Address address, std::uint64_t size) {
  Chunk *chunk = chunkAt(address);
  if (!chunk || chunk->ordinal == 0 || chunk->family != Family::Malloc)
    return false;
  const std::uint64_t oldSize = chunk->size;
  const std::uint64_t kept = std::min(size, oldSize);
  movedBytes += kept;
  // A large step costs no more than the work that fills it.
  if (movedBytes <= mostMovedBytes ||
      std::max(size, oldSize) - kept > kept / 8 ||
      allocations + 1 == failingAllocation || !hasRoomFor(size - kept) ||
      !(largeBlockArea.contains(address)
            ? resizeLarge(*chunk, size)
            : size + redZoneFor(size) - headerSize <= chunk->capacity))
    return false;
  allocations += allocations < UINT32_MAX ? 1 : 0;
  unpoison({alignDown(address + kept, shadowGranule), address + size});
  if (size < oldSize)
    poison({address + size, granulesOf(address, oldSize).end},
           Poison::HeapRedZone);
  else if (!largeBlockArea.contains(address))
    std::memset(pointerAt(address + kept), freshByte, size - kept);
  liveBytes += size - std::min(liveBytes, oldSize);
  allocatedBytes += size;
  chunk->size = size;
  return true;
}

void Heap::ignoreBlockAt(Address address) {
  if (const auto block = findNear(address);
      block && address - block->range.begin <= block->range.size())
    if (Chunk *chunk = chunkAt(block->range.begin))
      chunk->ordinal = 0;
}

Address Heap::allocateArgument(std::uint64_t size, Address original) {
  Chunk *chunk =
      argumentCount < arguments.size() ? place(size, 1, false) : nullptr;
  if (!chunk)
    return 0;
  liveBytes += size;
  chunk->isArgument = true;
  argumentRange = {std::min(argumentRange.begin, chunk->address),
                   std::max(argumentRange.end, chunk->address + size + 1)};
  arguments[argumentCount++] = {chunk, original};
  return chunk->address;
}

Address Heap::allocateForDriver(std::uint64_t size, Family family) {
  // Enough for a class with vectors in it.
  constexpr std::uint64_t alignment = 64;
  Chunk *chunk = place(size, family == Family::New ? alignment : 1, true);
  if (!chunk)
    return 0;
  liveBytes += size;
  chunk->family = family;
  return chunk->address;
}

Address Heap::allocateFor(Address returnAddress, std::uint64_t size,
                          std::uint64_t alignment, bool zeroed,
                          const char *caller, Family family) {
  if (variations.isTracing())
    variations.use(Use::Size, size);
  const auto callerHash =
      static_cast<std::uint32_t>(returnAddress ^ (returnAddress >> 32));
  const std::uint32_t site =
      callerHash * 31 + addressOf(__builtin_frame_address(0)) * 0x9e3779b1;
  if (allocations < sites.size())
    sites[allocations] = site;
  // It stops short of wrapping round to 0, which means none.
  allocations += allocations < UINT32_MAX ? 1 : 0;
  if (allocations == failingAllocation) {
    recordTrace(watch.failed);
    guestErrno() = ENOMEM;
    return 0;
  }
  if (!hasRoomFor(size) || alignment > limit) {
    if (!returnsNullOverLimit)
      reportFault(
          {.kind = Fault::OutOfMemory, .size = size, .function = caller});
    guestErrno() = ENOMEM;
    return 0;
  }
  // Filling a block is work too, and often all that a host's loop does. A large
  // block is not filled.
  const std::uint64_t bytesPerStep = continuation.weighsByTime ? 64 : 256;
  takeSteps(static_cast<std::int64_t>(std::min(size, largestSmallChunk) /
                                      bytesPerStep));
  Chunk *chunk =
      place(size, alignment,
            zeroed || traps.variation.subject == Variation::Subject::Fill);
  if (!chunk)
    endExecution(Ending::Abandoned);
  if (variations.isTracing() && !zeroed)
    variations.varyBlock({chunk->address, chunk->address + size}, site);
  allocatedBytes += size;
  chunk->family = family;
  chunk->ordinal = leakCheckDisablers > 0 ? 0 : allocations;
  chunk->caller = callerHash;
  const Address address = chunk->address;
  // Even an empty block takes memory.
  liveBytes += std::max<std::uint64_t>(size, headerSize);
  if (address == watch.block) {
    watch.freed.depth = 0;
    recordTrace(watch.allocated);
  }
  if (watch.keepsLatest)
    recordTrace(watch.latest);
  if (allocations == traps.leakedAllocation)
    reportFault({Fault::Leak, address, size, Access::Unknown, caller});
  if (allocations == traps.afterAllocation)
    stopAtReturn();
  return address;
}

[[gnu::always_inline]] inline void Heap::noteRelease(Address address) {
  if (address == watch.block)
    recordTrace(watch.freed);
  if (watch.keepsLatest)
    recordTrace(watch.latest);
  if (address == traps.afterRelease)
    stopAtReturn();
}

Heap::Chunk *Heap::chunkAt(Address address) const {
  const bool isSmall =
      address >= smallBlockArea.begin + pageSize && address < small.top;
  if (isSmall && address % headerSize == 0) {
    const std::size_t index = *pointerAt<std::size_t>(address - headerSize);
    if (index < small.count && small.chunks[index].address == address)
      return &small.chunks[index];
  }
  const std::span<Chunk> chunks = (isSmall ? small : large).used();
  const auto found =
      std::ranges::lower_bound(chunks, address, {}, &Chunk::address);
  return found != chunks.end() && found->address == address ? &*found : nullptr;
}

std::size_t Heap::liveCapturedBlock(Address address, const char *caller) const {
  const auto block =
      std::ranges::lower_bound(captured, address, {}, &HeapBlock::address);
  if (block == captured.end() || block->address != address)
    reportFault(
        {.kind = Fault::BadFree, .address = address, .function = caller});
  const std::size_t index = block - captured.begin();
  if (block->state == HeapBlock::State::Freed || isCapturedFreed[index])
    reportFault(
        {.kind = Fault::DoubleFree, .address = address, .function = caller});
  return index;
}

std::uint64_t Heap::liveSize(Address address, const char *caller) {
  const Chunk *chunk = chunkAt(address);
  if (!chunk)
    return captured[liveCapturedBlock(address, caller)].size;
  if (chunk->isFreed)
    reportFault(
        {.kind = Fault::DoubleFree, .address = address, .function = caller});
  return chunk->size;
}

[[gnu::always_inline]] inline void Heap::quarantine(Chunk &chunk) {
  chunk.next = nullptr;
  (oldestFreed ? newestFreed->next : oldestFreed) = &chunk;
  newestFreed = &chunk;
  quarantined += chunk.capacity;
  while (quarantined > quarantineLimit) {
    Chunk &oldest = *oldestFreed;
    oldestFreed = oldest.next;
    quarantined -= oldest.capacity;
    hasReusable = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    oldest.next =
        std::exchange(reusable[sizeClassOf(oldest.capacity)], &oldest);
  }
}

[[gnu::always_inline]] inline void Heap::markFreed(Chunk &chunk) {
  chunk.isFreed = true;
  liveBytes -=
      std::min(liveBytes, std::max<std::uint64_t>(chunk.size, headerSize));
  if (largeBlockArea.contains(chunk.address)) {
    const RunnerScope scope;
    withdrawLarge(pagesOfLarge(chunk.address, chunk.size));
  } else {
    poison(granulesOf(chunk.address, chunk.size), Poison::Freed);
    quarantine(chunk);
  }
  noteRelease(chunk.address);
}

void Heap::releaseCaptured(Address address, const char *caller, Family family,
                           std::uint64_t size) {
  const std::size_t index = liveCapturedBlock(address, caller);
  const HeapBlock &block = captured[index];
  // new[] jumps to new, so the two cannot be told apart.
  const bool isFromNew =
      std::ranges::any_of(operatorNew, [&](AddressRange code) {
        return code.contains(block.allocatedBy);
      });
  checkRelease(isFromNew == (family != Family::Malloc),
               std::max<std::uint64_t>(block.size, 1), address, caller, size);
  // Logged first, so that reset() undoes it even if we are cut off.
  capturedFrees[capturedFreeCount] = index;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  ++capturedFreeCount;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  isCapturedFreed[index] = true;
  poison(granulesOf(address, block.size), Poison::Freed);
  noteRelease(address);
  releaseArgumentsIn({address, address + block.size + 1});
}

bool Heap::releaseArgumentsIn(AddressRange range) {
  bool isArgument = false;
  for (auto &[chunk, original] : std::span(arguments).first(argumentCount)) {
    if (!chunk->isArgument || chunk->isFreed)
      continue;
    isArgument |= chunk->address == range.begin;
    if (range.contains(original) || chunk->address == range.begin)
      markFreed(*chunk);
  }
  return isArgument;
}

void Heap::releaseArgument(Chunk &chunk, const char *caller, Family family) {
  const Address original =
      std::ranges::find(arguments, &chunk, &Argument::chunk)->original;
  if (original == 0)
    markFreed(chunk);
  else
    releaseCaptured(original, caller, family, 0);
}

void Heap::release(Address address, const char *caller, Family family,
                   std::uint64_t size) {
  if (variations.isTracing())
    variations.use(Use::Location, address);
  Chunk *chunk = chunkAt(address);
  if (!chunk) {
    releaseCaptured(address, caller, family, size);
  } else if (chunk->isFreed) {
    reportFault(
        {.kind = Fault::DoubleFree, .address = address, .function = caller});
  } else if (chunk->isArgument) {
    releaseArgument(*chunk, caller, family);
  } else {
    checkRelease(chunk->family == family, chunk->size, address, caller, size);
    markFreed(*chunk);
  }
}

bool Heap::clearLarge(AddressRange range) const {
  const auto block = largeBlockArea.contains(range.begin)
                         ? findNear(range.begin)
                         : std::nullopt;
  const AddressRange pages = {alignUp(range.begin, pageSize),
                              alignDown(range.end, pageSize)};
  if (!block || block->isFreed || pages.begin >= pages.end ||
      range.begin < block->range.begin || range.end > block->range.end)
    return false;
  std::memset(pointerAt(range.begin), 0, pages.begin - range.begin);
  std::memset(pointerAt(pages.end), 0, range.end - pages.end);
  const RunnerScope scope;
  zeroPages(pages);
  return true;
}

bool Heap::lendPages(AddressRange range) {
  if (range.begin >= largeBlockArea.begin && range.end <= large.top)
    return true;
  const bool isSmall =
      range.begin >= smallBlockArea.begin && range.end <= committed;
  hasLentPages |= isSmall;
  return isSmall;
}

std::optional<BlockInfo> Heap::findNear(Address address) const {
  const bool isSmall = address >= smallBlockArea.begin && address < committed;
  if (isSmall || (address >= largeBlockArea.begin && address < large.top)) {
    const Chunk *chunk = nearest((isSmall ? small : large).used(), address);
    if (!chunk)
      return std::nullopt;
    return BlockInfo{{chunk->address, chunk->address + chunk->size},
                     chunk->isFreed,
                     nullptr,
                     chunk->caller,
                     chunk->ordinal};
  }
  const HeapBlock *block = nearest(captured, address);
  if (!block || std::ranges::none_of(capturedRegions, [&](AddressRange region) {
        return region.contains(address);
      }))
    return std::nullopt;
  return BlockInfo{{block->address, block->address + block->size},
                   block->state == HeapBlock::State::Freed ||
                       isCapturedFreed[block - captured.data()],
                   block};
}

} // namespace invivo::sandbox
