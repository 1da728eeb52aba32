#include "sandbox/memory/native_traps.h"

#include "capture/runtime/raw_syscall.h"
#include "sandbox/memory/page_journal.h"
#include "sandbox/memory/shadow.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace invivo::sandbox {
namespace {

constexpr int anyAccess = PROT_READ | PROT_WRITE | PROT_EXEC;
/// The longest instruction, and a jump back.
constexpr std::uint64_t copySize = 32;
/// Not int3, which a debugger would take for its own.
constexpr std::uint8_t invalidOpcode = 0x06;

Address valueOf(const greg_t *registers, std::int8_t number) {
  constexpr std::array names = {
      REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
      REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  return number == NativeAccess::none ? 0 : registers[names[number]];
}

/// The poison of a stack may be left from frames that are gone, as native ones
/// do not clear it. Code that may touch what was poisoned by hand can have been
/// inlined.
bool isOutsideObjects(Address address) {
  if (findPoison(address, 1) == 0)
    return false;
  const Poison reason = poisonAt(address);
  return reason == Poison::HeapRedZone || reason == Poison::Freed ||
         reason == Poison::GlobalPadding;
}

} // namespace

bool NativeTraps::plant(std::span<const NativeAccess> all) {
  const std::uint64_t size = all.size() * copySize;
  const long start = rawSyscall(SYS_mmap, 0, size, anyAccess,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start < 0)
    return false;
  copies = {static_cast<Address>(start), start + size};
  Address copy = copies.begin;
  for (const NativeAccess &access : all) {
    const Address next = access.instruction + access.length;
    void *end =
        mempcpy(pointerAt(copy), pointerAt(access.instruction), access.length);
    // jmp *0(%rip)
    constexpr std::array<std::uint8_t, 6> jump = {0xff, 0x25};
    std::memcpy(mempcpy(end, jump.data(), jump.size()), &next, sizeof next);
    copy += copySize;
  }
  accesses = all;
  return makeWritable();
}

bool NativeTraps::makeWritable() const {
  Address writable = 0;
  return std::ranges::all_of(accesses, [&](const NativeAccess &access) {
    const Address page = alignDown(access.instruction, pageSize);
    return page == std::exchange(writable, page) ||
           rawSyscall(SYS_mprotect, page, pageSize, anyAccess) == 0;
  });
}

void NativeTraps::replant() {
  if (!makeWritable())
    accesses = {};
  isArmed = !isArmed;
  setArmed(!isArmed);
}

void NativeTraps::setArmed(bool wanted) {
  if (std::exchange(isArmed, wanted) == wanted)
    return;
  for (std::size_t i = 0; i < accesses.size(); ++i)
    // The guest may have closed the library.
    if (const Address at = accesses[i].instruction;
        !journal.isSurrendered({at, at + 1}))
      *pointerAt(at) =
          wanted ? invalidOpcode : *pointerAt(copies.begin + i * copySize);
}

void NativeTraps::allow(std::uint64_t count) {
  allowed = count;
  taken = 0;
  setArmed(count > 0);
}

const NativeAccess *NativeTraps::take(greg_t *registers, Address &bad) {
  const Address instruction = registers[REG_RIP];
  const auto access = std::ranges::lower_bound(accesses, instruction, {},
                                               &NativeAccess::instruction);
  if (!isArmed || access == accesses.end() ||
      access->instruction != instruction)
    return nullptr;
  const Address address = valueOf(registers, access->base) +
                          valueOf(registers, access->index) * access->scale +
                          access->displacement;
  bad = isOutsideObjects(address) ? address : 0;
  if (bad == 0)
    registers[REG_RIP] = static_cast<greg_t>(
        copies.begin + (access - accesses.begin()) * copySize);
  setArmed(++taken < allowed);
  return &*access;
}

Address NativeTraps::originalOf(Address instruction) const {
  return copies.contains(instruction)
             ? accesses[(instruction - copies.begin) / copySize].instruction
             : instruction;
}

} // namespace invivo::sandbox
