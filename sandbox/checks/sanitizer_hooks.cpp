// The runtime of LLVM's AddressSanitizer pass. compiler-rt's cannot be rewound.
#include "capture/objects/file_table.h"
#include "jit/code/linked_code.h"
#include "sandbox/checks/containers.h"
#include "sandbox/guest/control.h"
#include "sandbox/guest/hooks.h"
#include "sandbox/guest/variations.h"
#include "sandbox/kernel/stacks.h"
#include "sandbox/kernel/system_calls.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/invented.h"
#include "sandbox/memory/shadow.h"
#include "sandbox/memory/thread_locals.h"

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

void checkBytes(Address start, std::uint64_t size, bool isWrite,
                const char *function) {
  const Access access = isWrite ? Access::Write : Access::Read;
  if (start + size < start)
    reportFault({Fault::NegativeSize, start, size, access, function});
  if (const Address bad = findPoison(start, size);
      bad != 0 && !invented.prepare({start, start + size},
                                    isWrite ? InventedMemory::Use::Write
                                            : InventedMemory::Use::Read))
    reportFault({Fault::PoisonedAccess, bad, size, access, function});
  if (watchedCount > 0)
    checkWatchedContainers({start, start + size}, access);
}

/// Quick code calls this for every access.
template <bool IsWrite, unsigned Size> void check(Address start) {
  if (variations.isTracing())
    variations.compare(Use::Location, start);
  if (watchedCount > 0 || !isShortAndUsable(start, Size))
    checkBytes(start, Size, IsWrite, nullptr);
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

void handleNoReturn() { forgetFrames(addressOf(__builtin_frame_address(0))); }

void clearDeadFrames() {
  // The caller's frame starts above our own two words.
  forgetFramesBelow(addressOf(__builtin_frame_address(0)) +
                    2 * sizeof(Address));
}

Address takePoisonRequest(PoisonRequest request, Address start,
                          std::uint64_t size) {
  if (request == PoisonRequest::Find)
    return findPoison(start, size);
  execution.hasPoisonedAfar |=
      mappedArea.contains(start) || largeBlockArea.contains(start);
  if (size > 0)
    (request == PoisonRequest::Poison ? poisonByHand
                                      : unpoisonByHand)({start, start + size});
  return 0;
}

template <PoisonRequest Request> Address request(Address start, size_t size) {
  return takePoisonRequest(Request, start, size);
}

int isPoisoned(Address address) { return findPoison(address, 1) != 0 ? 1 : 0; }

void noteReturnedPointer(Address pointer, Address destination,
                         Address returnSlot) {
  if (traps.handedBlock.contains(pointer) && guestStack.contains(destination) &&
      std::ranges::count(traps.passedCalls, callKey(returnSlot)) == 0)
    reportFault({Fault::Leak, returnSlot});
}

void ignoreBlock(Address address) { heap.ignoreBlockAt(address); }
template <int Change> void disableLeakCheck() {
  heap.leakCheckDisablers += Change;
}

[[noreturn]] void outOfSteps() { endExecution(Ending::OutOfSteps); }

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
    SHADOW_HOOK(f5),
    SHADOW_HOOK(f8),
    Hook{"__asan_alloca_poison", addressOf(poisonAlloca)},
    Hook{"__asan_allocas_unpoison", addressOf(unpoisonAllocas)},
    Hook{"__asan_poison_stack_memory", addressOf(poisonScope)},
    Hook{"__asan_unpoison_stack_memory", addressOf(unpoisonScope)},
    Hook{"__asan_handle_no_return", addressOf(handleNoReturn)},
    Hook{"__asan_poison_memory_region",
         addressOf(request<PoisonRequest::Poison>)},
    Hook{"__asan_unpoison_memory_region",
         addressOf(request<PoisonRequest::Unpoison>)},
    Hook{"__asan_region_is_poisoned", addressOf(request<PoisonRequest::Find>)},
    Hook{"__asan_address_is_poisoned", addressOf(isPoisoned)},
    Hook{"__lsan_ignore_object", addressOf(ignoreBlock)},
    Hook{"__lsan_disable", addressOf(disableLeakCheck<1>)},
    Hook{"__lsan_enable", addressOf(disableLeakCheck<-1>)},
    Hook{imports::threadLocal, addressOf(threadLocalOfThisThread)},
    Hook{imports::stepsLeft, addressOf(&continuation.stepsLeft)},
    Hook{imports::fuzzedRange, addressOf(&heap.argumentRange)},
    Hook{imports::handedBlockEnd, addressOf(&traps.handedBlock.end)},
    Hook{imports::returnedPointer, addressOf(noteReturnedPointer)},
    Hook{imports::outOfSteps, addressOf(outOfSteps)},
    Hook{imports::clearDeadFrames, addressOf(clearDeadFrames)},
    Hook{imports::missingSymbol, missingArea.begin},
};

} // namespace

std::span<const Hook> sanitizerHooks() { return hooks; }

Hook poisonRequestHook() {
  return {INVIVO_POISON_SYMBOL, addressOf(takePoisonRequest)};
}

void checkAccess(const void *start, std::uint64_t size, bool isWrite,
                 const char *function) {
  // The C library's own system calls vary even with a number that it prints.
  if (variations.isTracing() && !isServingSystemCall()) {
    variations.compare(Use::Location, addressOf(start));
    if (function)
      variations.use(Use::Size, size);
  }
  checkBytes(addressOf(start), size, isWrite, function);
}

} // namespace invivo::sandbox
