// The C allocation functions, over the sandbox's heap.
#include "sandbox/checks/heap.h"
#include "sandbox/checks/hooks.h"

#include <cerrno>
#include <cstring>

namespace invivo::sandbox {
namespace {

Address failWith(int error) {
  *pointerAt<int>(guestErrno) = error;
  return 0;
}

Address hookMalloc(std::size_t size) {
  return heap.allocate(size, 1, false, "malloc");
}

void hookFree(Address address) {
  if (address != 0)
    heap.release(address, "free");
}

Address hookCalloc(std::size_t count, std::size_t size) {
  return __builtin_mul_overflow(count, size, &size)
             ? failWith(ENOMEM)
             : heap.allocate(size, 1, true, "calloc");
}

/// Always moves, so that a stale pointer shows.
Address hookRealloc(Address address, std::size_t size) {
  if (address == 0)
    return heap.allocate(size, 1, false, "realloc");
  const std::uint64_t oldSize = heap.liveSize(address, "realloc");
  const Address moved =
      size == 0 ? 0 : heap.allocate(size, 1, false, "realloc");
  if (moved != 0)
    std::memcpy(pointerAt(moved), pointerAt(address), std::min(size, oldSize));
  heap.release(address, "realloc");
  return moved;
}

Address hookReallocarray(Address address, std::size_t count, std::size_t size) {
  return __builtin_mul_overflow(count, size, &size)
             ? failWith(ENOMEM)
             : hookRealloc(address, size);
}

Address hookMemalign(std::size_t alignment, std::size_t size) {
  return alignment > SIZE_MAX / 2
             ? failWith(EINVAL)
             : heap.allocate(size, std::bit_ceil(alignment), false, "memalign");
}

int hookPosixMemalign(Address *result, std::size_t alignment,
                      std::size_t size) {
  if (!std::has_single_bit(alignment) || alignment < sizeof(Address))
    return EINVAL;
  *result = heap.allocate(size, alignment, false, "posix_memalign");
  return 0;
}

Address hookValloc(std::size_t size) { return hookMemalign(pageSize, size); }

Address hookPvalloc(std::size_t size) {
  return hookValloc(std::max(size, alignUp(size, pageSize)));
}

std::size_t hookUsableSize(Address address) {
  return address == 0 ? 0 : heap.liveSize(address, "malloc_usable_size");
}

const std::array hooks = {
    Hook{"malloc", addressOf(hookMalloc)},
    Hook{"free", addressOf(hookFree)},
    Hook{"calloc", addressOf(hookCalloc)},
    Hook{"realloc", addressOf(hookRealloc)},
    Hook{"reallocarray", addressOf(hookReallocarray)},
    Hook{"memalign", addressOf(hookMemalign)},
    Hook{"aligned_alloc", addressOf(hookMemalign)},
    Hook{"posix_memalign", addressOf(hookPosixMemalign)},
    Hook{"valloc", addressOf(hookValloc)},
    Hook{"pvalloc", addressOf(hookPvalloc)},
    Hook{"malloc_usable_size", addressOf(hookUsableSize)},
};

} // namespace

std::span<const Hook> allocatorHooks() { return hooks; }

} // namespace invivo::sandbox
