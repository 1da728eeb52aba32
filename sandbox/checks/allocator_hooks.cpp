// The C and C++ allocation functions, over the sandbox's heap.
#include "sandbox/guest/control.h"
#include "sandbox/guest/hooks.h"
#include "sandbox/memory/heap.h"

#include <cerrno>
#include <cstring>

namespace invivo::sandbox {
namespace {

Address failWith(int error) {
  guestErrno() = error;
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

Address hookRealloc(Address address, std::size_t size) {
  if (address == 0)
    return heap.allocate(size, 1, false, "realloc");
  const std::uint64_t oldSize = heap.liveSize(address, "realloc");
  if (heap.resizeInPlace(address, size))
    return address;
  const Address moved =
      size == 0 ? 0 : heap.allocate(size, 1, false, "realloc");
  if (moved == 0 && size != 0)
    return 0;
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
  const Address address =
      heap.allocate(size, alignment, false, "posix_memalign");
  if (address == 0)
    return ENOMEM;
  *result = address;
  return 0;
}

Address hookValloc(std::size_t size) { return hookMemalign(pageSize, size); }

Address hookPvalloc(std::size_t size) {
  return hookValloc(std::max(size, alignUp(size, pageSize)));
}

std::size_t hookUsableSize(Address address) {
  return address == 0 ? 0 : heap.liveSize(address, "malloc_usable_size");
}

template <Family F>
Address hookAlignedNothrowNew(std::size_t size, std::size_t alignment) {
  return heap.allocate(size, alignment, false,
                       F == Family::New ? "operator new" : "operator new[]", F);
}
template <Family F> Address hookNothrowNew(std::size_t size) {
  return hookAlignedNothrowNew<F>(size, 1);
}

template <Family F>
Address hookAlignedNew(std::size_t size, std::size_t alignment) {
  const Address address = hookAlignedNothrowNew<F>(size, alignment);
  if (address == 0)
    pointerAt<void()>(throwBadAlloc)();
  return address;
}
template <Family F> Address hookNew(std::size_t size) {
  return hookAlignedNew<F>(size, 1);
}

template <Family F> void hookSizedDelete(Address address, std::size_t size) {
  if (address != 0)
    heap.release(address,
                 F == Family::New ? "operator delete" : "operator delete[]", F,
                 size);
}
template <Family F> void hookDelete(Address address) {
  hookSizedDelete<F>(address, 0);
}

// An aligned block from before the capture has a rounded size, so aligned
// deletes go unmeasured.
#define OPERATORS(family, make, drop)                                          \
  Hook{make "m", addressOf(hookNew<family>)},                                  \
      Hook{make "mRKSt9nothrow_t", addressOf(hookNothrowNew<family>)},         \
      Hook{make "mSt11align_val_t", addressOf(hookAlignedNew<family>)},        \
      Hook{make "mSt11align_val_tRKSt9nothrow_t",                              \
           addressOf(hookAlignedNothrowNew<family>)},                          \
      Hook{drop "Pv", addressOf(hookDelete<family>)},                          \
      Hook{drop "Pvm", addressOf(hookSizedDelete<family>)},                    \
      Hook{drop "PvRKSt9nothrow_t", addressOf(hookDelete<family>)},            \
      Hook{drop "PvSt11align_val_t", addressOf(hookDelete<family>)},           \
      Hook{drop "PvmSt11align_val_t", addressOf(hookDelete<family>)},          \
      (Hook{drop "PvSt11align_val_tRKSt9nothrow_t",                            \
            addressOf(hookDelete<family>)})

const std::array operators = {OPERATORS(Family::New, "_Znw", "_Zdl"),
                              OPERATORS(Family::NewArray, "_Zna", "_Zda")};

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
std::span<const Hook> operatorHooks() { return operators; }

} // namespace invivo::sandbox
