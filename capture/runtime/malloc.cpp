// The C allocation functions, over the arena. The sandbox finds these by name
// and overwrites their entries: see currentRuntimeInterface.
#include "capture/runtime/malloc.h"

#include "capture/runtime/arena.h"
#include "capture/runtime/interposition.h"
#include "capture/runtime/other_allocators.h"
#include "capture/runtime/spin_lock.h"

#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string_view>

#define CALLER invivo::addressOf(__builtin_return_address(0))

namespace invivo::runtime {
namespace {

/// For blocks from the rest of another allocator's interface.
constinit NextFunction<void(void *)> nextFree("free");
constinit NextFunction<void *(void *, std::size_t)> nextRealloc("realloc");
constinit NextFunction<std::size_t(void *)>
    nextUsableSize("malloc_usable_size");

bool mayBeForeign(void *pointer) {
  return !owns(addressOf(pointer)) && !leadsToArena(addressOf(nextFree.get()));
}

void *allocateOrFail(std::size_t size, std::size_t alignment, Address caller,
                     bool zeroed = false) {
  const Address address = allocate(size, alignment, zeroed, caller);
  if (address == 0)
    errno = ENOMEM;
  return pointerAt(address);
}

void *allocateAligned(std::size_t size, std::size_t alignment, Address caller) {
  if (alignment > SIZE_MAX / 2) {
    errno = EINVAL;
    return nullptr;
  }
  return allocateOrFail(size, std::bit_ceil(alignment), caller);
}

/// Ends the host in the same way as glibc would.
[[noreturn]] void abortOnBadPointer() {
  constexpr std::string_view message =
      "free(): double free or invalid pointer\n";
  rawSyscall(SYS_write, 2, message.data(), message.size());
  std::abort();
}

void releasePointer(void *pointer, Address caller) {
  if (!pointer || release(addressOf(pointer), caller))
    return;
  if (!mayBeForeign(pointer))
    abortOnBadPointer();
  nextFree.get()(pointer);
}

void *reallocate(void *pointer, std::size_t size, Address caller) {
  if (!pointer)
    return allocateOrFail(size, 1, caller);
  if (size == 0) {
    releasePointer(pointer, caller);
    return nullptr;
  }
  if (resizeInPlace(addressOf(pointer), size))
    return pointer;
  const std::int64_t oldSize = sizeOf(addressOf(pointer));
  if (oldSize < 0 && !mayBeForeign(pointer))
    abortOnBadPointer();
  if (oldSize < 0)
    return nextRealloc.get()(pointer, size);
  void *moved = allocateOrFail(size, 1, caller);
  if (moved) {
    std::memcpy(moved, pointer, std::min<std::size_t>(size, oldSize));
    releasePointer(pointer, caller);
  }
  return moved;
}

/// Too large to allocate where it overflows.
std::size_t product(std::size_t count, std::size_t size) {
  std::size_t total = 0;
  return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

[[gnu::constructor]] void holdLockAcrossForks() {
  const auto unlock = [] {
    holdsStateForFork = false;
    stateLock.unlock();
  };
  pthread_atfork(
      [] {
        stateLock.lock();
        holdsStateForFork = true;
      },
      unlock, unlock);
}

} // namespace

bool isHostAllocator() {
  // Through a pointer, to get the loader's choice and not ours.
  void *(*volatile chosenMalloc)(std::size_t) = malloc;
  void (*volatile chosenFree)(void *) = free;
  void *probe = chosenMalloc(1);
  const bool isOurs = sizeOf(addressOf(probe)) >= 0;
  chosenFree(probe);
  return isOurs;
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-*)
EXPORT void *malloc(std::size_t size) noexcept {
  return allocateOrFail(size, 1, CALLER);
}
EXPORT void free(void *pointer) noexcept { releasePointer(pointer, CALLER); }
EXPORT void *calloc(std::size_t count, std::size_t size) noexcept {
  return allocateOrFail(product(count, size), 1, CALLER, true);
}
EXPORT void *realloc(void *pointer, std::size_t size) noexcept {
  return reallocate(pointer, size, CALLER);
}
EXPORT void *reallocarray(void *pointer, std::size_t count,
                          std::size_t size) noexcept {
  return reallocate(pointer, product(count, size), CALLER);
}
EXPORT void *memalign(std::size_t alignment, std::size_t size) noexcept {
  return allocateAligned(size, alignment, CALLER);
}
EXPORT void *aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return allocateAligned(size, alignment, CALLER);
}
EXPORT int posix_memalign(void **result, std::size_t alignment,
                          std::size_t size) noexcept {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void *))
    return EINVAL;
  const Address address = allocate(size, alignment, false, CALLER);
  if (address == 0)
    return ENOMEM;
  *result = pointerAt(address);
  return 0;
}
EXPORT void *valloc(std::size_t size) noexcept {
  return allocateAligned(size, pageSize, CALLER);
}
EXPORT void *pvalloc(std::size_t size) noexcept {
  return allocateAligned(std::max(size, alignUp(size, pageSize)), pageSize,
                         CALLER);
}
EXPORT std::size_t malloc_usable_size(void *pointer) noexcept {
  const std::int64_t size = sizeOf(addressOf(pointer));
  if (size < 0 && pointer && mayBeForeign(pointer))
    return nextUsableSize.get()(pointer);
  return std::max<std::int64_t>(size, 0);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-*)

} // namespace invivo::runtime
