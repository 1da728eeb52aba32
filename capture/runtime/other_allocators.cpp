// Defining malloc does not reach a library that is opened with RTLD_DEEPBIND,
// and defining mallocx would tell every host that it has jemalloc. So the
// entries of those functions are overwritten with jumps.
//
// All that follows goes through the runtime's exported functions, which are
// what the sandbox takes over.
#include "capture/runtime/other_allocators.h"

#include "capture/runtime/interposition.h"
#include "capture/runtime/malloc.h"
#include "capture/runtime/raw_syscall.h"

#include <gnu/lib-names.h>
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace invivo::runtime {
namespace {

constinit Address redirectedFree = 0;

/// Functions are aligned to 16 bytes, which leaves room.
bool redirect(void *function, const void *target) {
  // movabs $target, %rax; jmp *%rax
  std::array<std::uint8_t, 12> code = {0x48, 0xb8};
  std::memcpy(&code[2], static_cast<const void *>(&target), sizeof target);
  code[10] = 0xff;
  code[11] = 0xe0;
  const Address page = alignDown(addressOf(function), pageSize);
  if (!function || !target || addressOf(function) % 16 != 0 ||
      rawSyscall(SYS_mprotect, page, pageSize,
                 PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return false;
  std::memcpy(function, code.data(), code.size());
  rawSyscall(SYS_mprotect, page, pageSize, PROT_READ | PROT_EXEC);
  return true;
}

void redirectGlibc() {
  Dl_info own{};
  dladdr(reinterpret_cast<void *>(&redirectGlibc), &own);
  void *runtime = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void *glibc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  if (!runtime || !glibc ||
      !redirect(dlsym(glibc, "free"), dlsym(runtime, "free")))
    return;
  redirectedFree = addressOf(dlsym(glibc, "free"));
  for (const char *name :
       {"malloc", "calloc", "realloc", "memalign", "aligned_alloc",
        "posix_memalign", "valloc", "pvalloc", "malloc_usable_size"})
    redirect(dlsym(glibc, name), dlsym(runtime, name));
}

/// The flags of jemalloc's functions. Arenas and caches make no difference.
constexpr int logOfAlignment = 0x3f;
constexpr int wantsZeros = 0x40;

void *allocateWith(std::size_t size, int flags) {
  void *block = flags & logOfAlignment
                    ? memalign(1ULL << (flags & logOfAlignment), size)
                    : std::malloc(size);
  return block && (flags & wantsZeros) ? std::memset(block, 0, size) : block;
}

void *reallocateWith(void *block, std::size_t size, int flags) {
  void *moved = allocateWith(size, flags);
  if (moved) {
    std::memcpy(moved, block, std::min(size, malloc_usable_size(block)));
    std::free(block);
  }
  return moved;
}

void releaseBlock(void *block) { std::free(block); }
/// Also for xallocx, which may always leave a block as it is.
std::size_t sizeOfBlock(void *block) { return malloc_usable_size(block); }
std::size_t sizeFor(std::size_t size) { return size; }

void redirectJemalloc() {
  const auto lead = [](const char *name, auto *target) {
    return redirect(dlsym(RTLD_NEXT, name), pointerAt(addressOf(target)));
  };
  if (!lead("mallocx", allocateWith))
    return;
  lead("rallocx", reallocateWith);
  lead("xallocx", sizeOfBlock);
  lead("sallocx", sizeOfBlock);
  lead("dallocx", releaseBlock);
  lead("sdallocx", releaseBlock);
  lead("nallocx", sizeFor);
}

[[gnu::constructor]] void redirectAllocators() {
  if (!isHostAllocator())
    return;
  redirectGlibc();
  redirectJemalloc();
  // The host must not find our failed look-up.
  dlerror();
}

} // namespace

bool leadsToArena(Address function) { return function == redirectedFree; }

} // namespace invivo::runtime
