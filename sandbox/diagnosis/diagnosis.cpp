#include "sandbox/diagnosis/diagnosis.h"

#include "jit/code/check_traits.h"
#include "sandbox/guest/control.h"
#include "sandbox/kernel/stacks.h"
#include "sandbox/memory/fake_stack.h"
#include "sandbox/memory/shadow.h"

#include <sstream>

namespace invivo::sandbox {
namespace {

std::string kindOf(Poison poison) {
  switch (poison) {
  case Poison::HeapRedZone:
  case Poison::Invented:
    return "heap-buffer-overflow";
  case Poison::Freed:
    return "heap-use-after-free";
  case Poison::GlobalPadding:
    return "global-buffer-overflow";
  case Poison::StackLeft:
    return "stack-buffer-underflow";
  case Poison::StackMiddle:
  case Poison::StackRight:
    return "stack-buffer-overflow";
  case Poison::StackAfterReturn:
    return "stack-use-after-return";
  case Poison::ByHand:
    return "use-after-poison";
  case Poison::StackOutOfScope:
    return "stack-use-after-scope";
  case Poison::AllocaLeft:
  case Poison::AllocaRight:
    return "dynamic-stack-buffer-overflow";
  }
  return "unknown-crash";
}

std::string kindOf(Operation operation) {
  if (isConversion(operation))
    return "float-cast-overflow";
  return operation == Operation::Shift ? "invalid-shift-exponent"
                                       : "signed-integer-overflow";
}

std::string kindOf(Overrun overrun) {
  return overrun == Overrun::Index  ? "out-of-bounds-index"
         : overrun == Overrun::Copy ? "intra-object-overflow"
                                    : "container-overflow";
}

std::string kindOf(const FaultDetails &fault, const Diagnosis &diagnosis) {
  switch (fault.kind) {
  case Fault::PoisonedAccess:
    return kindOf(poisonAt(diagnosis.address));
  case Fault::NegativeSize:
    return "negative-size-param";
  case Fault::DoubleFree:
    return "double-free";
  case Fault::BadFree:
    return "bad-free";
  case Fault::WrongRelease:
    return "alloc-dealloc-mismatch";
  case Fault::WrongDeleteSize:
    return "new-delete-type-mismatch";
  case Fault::Overlap:
    return std::string(fault.function) + "-param-overlap";
  case Fault::Segv:
    // Large blocks are guarded by page protection.
    return diagnosis.block && diagnosis.block->isFreed &&
                   diagnosis.block->range.contains(fault.address)
               ? kindOf(Poison::Freed)
               : "segv";
  case Fault::StackOverflow:
    return "stack-overflow";
  case Fault::Fpe:
    return "fpe";
  case Fault::Abort:
    return "abort";
  case Fault::Timeout:
    return "timeout";
  case Fault::OutOfMemory:
    return "out-of-memory";
  case Fault::Leak:
    return "leak";
  case Fault::Undefined:
    return kindOf(static_cast<Operation>(fault.operation));
  case Fault::OutOfBounds:
    return kindOf(static_cast<Overrun>(fault.operation));
  case Fault::Uninitialised:
    return "use-of-uninitialized-value";
  case Fault::Deadlock:
    return "deadlock";
  }
  return "unknown-crash";
}

std::uint64_t distance(AddressRange range, Address address) {
  if (range.contains(address))
    return 0;
  return address < range.begin ? range.begin - address
                               : address - range.end + 1;
}

bool isOnStack(Address address) {
  const Poison poison = poisonAt(address);
  return poison == Poison::StackLeft || poison == Poison::StackMiddle ||
         poison == Poison::StackRight || poison == Poison::StackOutOfScope ||
         poison == Poison::StackAfterReturn;
}

/// The start of the checked frame that holds the address, or 0.
Address frameHolding(Address address) {
  if (const Address fake = fakeFrameHolding(address))
    return fake;
  const AddressRange stack = stackHolding(address);
  const auto isLeftZone = [](Address at) {
    return static_cast<Poison>(*shadowOf(at)) == Poison::StackLeft;
  };
  for (Address frame = alignDown(address, shadowGranule);
       stack.contains(frame - shadowGranule); frame -= shadowGranule)
    if (isLeftZone(frame) && !isLeftZone(frame - shadowGranule))
      return frame;
  return 0;
}

/// A checked frame starts with a mark, a description and its function's
/// address. The description is a count, then "offset size nameLength name:line"
/// for each.
std::optional<StackVariable> findVariable(Address address,
                                          const LinkedCode &code) {
  constexpr std::uint64_t liveMark = 0x41b58ab3;
  constexpr std::uint64_t returnedMark = 0x45e0360e;
  const Address frame = frameHolding(address);
  const auto *header = pointerAt<std::uint64_t>(frame);
  if (frame == 0 || (header[0] != liveMark && header[0] != returnedMark) ||
      !code.range.contains(header[1]))
    return std::nullopt;

  std::istringstream description(pointerAt<char>(header[1]));
  std::optional<StackVariable> closest;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::size_t nameLength = 0;
  description >> size;
  while (description >> offset >> size >> nameLength) {
    std::string name(nameLength, ' ');
    description.ignore().read(name.data(),
                              static_cast<std::streamsize>(nameLength));
    const AddressRange range = {frame + offset, frame + offset + size};
    if (!closest ||
        distance(range, address) < distance(closest->range, address))
      closest = {name.substr(0, name.find_first_of(".:")), range, header[2]};
  }
  return closest;
}

/// The one whose bytes or red zone hold the address. A guard is that of the
/// global after it.
std::optional<LinkedCode::Global>
findGlobal(Address address, const std::vector<LinkedCode::Global> &globals) {
  const auto found =
      std::ranges::find_if(globals, [&](const LinkedCode::Global &global) {
        return address - global.address < global.size + global.padding;
      });
  if (found == globals.end())
    return std::nullopt;
  return found->size > 0 ? *found
                         : findGlobal(found->address + found->padding, globals);
}

} // namespace

Diagnosis diagnose(const FaultDetails &fault, const LinkedCode &code,
                   const std::vector<LinkedCode::Global> &globals) {
  Diagnosis diagnosis{.address = fault.address};
  if (fault.kind == Fault::PoisonedAccess && fault.function == nullptr)
    if (const Address bad = findPoison(fault.address, fault.size))
      diagnosis.address = bad;
  const Address address = diagnosis.address;
  if (fault.kind >= Fault::Leak)
    return {kindOf(fault, diagnosis), address};
  if ((guestStack.contains(address) && fault.kind != Fault::StackOverflow) ||
      fakeFrameHolding(address) != 0 ||
      (fault.kind == Fault::PoisonedAccess && isOnStack(address)))
    diagnosis.variable = findVariable(address, code);
  else
    diagnosis.block = heap.findNear(address);
  if (!diagnosis.variable)
    diagnosis.global = findGlobal(address, globals);
  diagnosis.kind = kindOf(fault, diagnosis);
  return diagnosis;
}

} // namespace invivo::sandbox
