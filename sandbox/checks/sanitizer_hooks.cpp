// The runtime of LLVM's AddressSanitizer pass. compiler-rt's cannot be rewound.
#include "jit/linked_code.h"
#include "sandbox/checks/hooks.h"
#include "sandbox/checks/shadow.h"
#include "sandbox/guest/execution.h"
#include "sandbox/memory/page_journal.h"

#include <cstring>

namespace invivo::sandbox {
namespace {

constexpr std::uint64_t allocaRedZone = 32;

template <bool IsWrite>
[[noreturn]] void reportRange(Address address, std::uint64_t size) {
  reportFault({Fault::PoisonedAccess, address, size,
               IsWrite ? Access::Write : Access::Read});
}

template <bool IsWrite, unsigned Size>
[[noreturn]] void report(Address address) {
  reportRange<IsWrite>(address, Size);
}

template <bool IsWrite> void checkRange(const void *start, std::uint64_t size) {
  checkAccess(start, size, IsWrite, nullptr);
}

template <bool IsWrite, unsigned Size> void check(const void *start) {
  checkAccess(start, Size, IsWrite, nullptr);
}

template <int Value> void setShadow(void *shadow, std::size_t count) {
  std::memset(shadow, Value, count);
}

void poisonAlloca(Address start, std::uint64_t size) {
  poison({start - allocaRedZone, start}, Poison::AllocaLeft);
  unpoison({start, start + size});
  poison({start + size, alignUp(start + size, allocaRedZone) + allocaRedZone},
         Poison::AllocaRight);
}

void unpoisonAllocas(Address top, Address bottom) {
  if (top != 0 && top < bottom)
    unpoison({top, alignDown(bottom, shadowGranule)});
}

void poisonScope(Address start, std::uint64_t size) {
  poison({start, alignUp(start + size, shadowGranule)},
         Poison::StackOutOfScope);
}

void unpoisonScope(Address start, std::uint64_t size) {
  unpoison({start, start + size});
}

/// The frames above may never be returned from.
void handleNoReturn() {
  const Address here = addressOf(__builtin_frame_address(0));
  if (guestStack.contains(here))
    unpoison({alignDown(here, shadowGranule),
              alignDown(guestStack.end, shadowGranule)});
}

void clearDeadFrames() {
  const Address here = addressOf(__builtin_frame_address(0));
  // The caller's frame starts above our own two words.
  if (guestStack.contains(here))
    clearStackBelow(here + 2 * sizeof(Address));
}

[[noreturn]] void missingFunction() { endExecution(Ending::Abandoned); }

#define ACCESS_HOOKS(size)                                                     \
  Hook{"__asan_report_load" #size, addressOf(report<false, size>)},            \
      Hook{"__asan_report_store" #size, addressOf(report<true, size>)},        \
      Hook{"__asan_load" #size, addressOf(check<false, size>)},                \
      (Hook{"__asan_store" #size, addressOf(check<true, size>)})
#define SHADOW_HOOK(value)                                                     \
  Hook { "__asan_set_shadow_" #value, addressOf(setShadow<0x##value>) }

const std::array hooks = {
    ACCESS_HOOKS(1),
    ACCESS_HOOKS(2),
    ACCESS_HOOKS(4),
    ACCESS_HOOKS(8),
    ACCESS_HOOKS(16),
    Hook{"__asan_report_load_n", addressOf(reportRange<false>)},
    Hook{"__asan_report_store_n", addressOf(reportRange<true>)},
    Hook{"__asan_loadN", addressOf(checkRange<false>)},
    Hook{"__asan_storeN", addressOf(checkRange<true>)},
    SHADOW_HOOK(00),
    SHADOW_HOOK(01),
    SHADOW_HOOK(02),
    SHADOW_HOOK(03),
    SHADOW_HOOK(04),
    SHADOW_HOOK(05),
    SHADOW_HOOK(06),
    SHADOW_HOOK(07),
    SHADOW_HOOK(f1),
    SHADOW_HOOK(f2),
    SHADOW_HOOK(f3),
    SHADOW_HOOK(f8),
    Hook{"__asan_alloca_poison", addressOf(poisonAlloca)},
    Hook{"__asan_allocas_unpoison", addressOf(unpoisonAllocas)},
    Hook{"__asan_poison_stack_memory", addressOf(poisonScope)},
    Hook{"__asan_unpoison_stack_memory", addressOf(unpoisonScope)},
    Hook{"__asan_handle_no_return", addressOf(handleNoReturn)},
    Hook{imports::clearDeadFrames, addressOf(clearDeadFrames)},
    Hook{imports::missingFunction, addressOf(missingFunction)},
};

} // namespace

std::span<const Hook> sanitizerHooks() { return hooks; }

void checkAccess(const void *start, std::uint64_t size, bool isWrite,
                 const char *function) {
  const Access access = isWrite ? Access::Write : Access::Read;
  if (addressOf(start) + size < addressOf(start))
    reportFault(
        {Fault::NegativeSize, addressOf(start), size, access, function});
  if (const Address bad = findPoison(addressOf(start), size))
    reportFault({Fault::PoisonedAccess, bad, size, access, function});
}

void clearStackBelow(Address top) {
  // A frame with poison has written its header, so its page is writable.
  const Address bottom = journal.lowestWritable({guestStack.begin, top});
  if (bottom < top)
    unpoison({alignDown(bottom, shadowGranule), alignDown(top, shadowGranule)});
}

} // namespace invivo::sandbox
