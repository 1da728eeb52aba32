#include "sandbox/checks/diagnosis.h"

#include "sandbox/checks/shadow.h"

#include <sstream>

namespace invivo::sandbox {
namespace {

Poison poisonAt(Address address) {
  const std::uint8_t *shadow = shadowOf(address);
  // A granule that is partly usable ends an object; the next says which kind.
  return static_cast<Poison>(*shadow < shadowGranule ? shadow[1] : *shadow);
}

std::string kindOf(Poison poison) {
  switch (poison) {
  case Poison::HeapRedZone:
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
  case Poison::StackOutOfScope:
    return "stack-use-after-scope";
  case Poison::AllocaLeft:
  case Poison::AllocaRight:
    return "dynamic-stack-buffer-overflow";
  }
  return "unknown-crash";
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
  }
  return "unknown-crash";
}

std::uint64_t distance(AddressRange range, Address address) {
  if (range.contains(address))
    return 0;
  return address < range.begin ? range.begin - address
                               : address - range.end + 1;
}

/// A checked frame starts with a mark, a description and its function's
/// address. The description is a count, then "offset size nameLength name:line"
/// for each.
std::optional<StackVariable> findVariable(Address address,
                                          const LinkedCode &code) {
  constexpr std::uint64_t frameMark = 0x41b58ab3;
  const auto isLeftZone = [](Address at) {
    return static_cast<Poison>(*shadowOf(at)) == Poison::StackLeft;
  };
  Address frame = alignDown(address, shadowGranule);
  while (frame > guestStack.begin &&
         !(isLeftZone(frame) && !isLeftZone(frame - shadowGranule)))
    frame -= shadowGranule;
  const auto *header = pointerAt<std::uint64_t>(frame);
  if (frame <= guestStack.begin || header[0] != frameMark ||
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

} // namespace

Diagnosis diagnose(const FaultDetails &fault, const LinkedCode &code,
                   const std::vector<LinkedCode::Global> &globals) {
  Diagnosis diagnosis{.address = fault.address};
  if (fault.kind == Fault::PoisonedAccess && fault.function == nullptr)
    if (const Address bad = findPoison(fault.address, fault.size))
      diagnosis.address = bad;
  const Address address = diagnosis.address;
  if (guestStack.contains(address) && fault.kind != Fault::StackOverflow)
    diagnosis.variable = findVariable(address, code);
  else
    diagnosis.block = heap.findNear(address);
  for (const LinkedCode::Global &global : globals)
    if (address - global.address < global.size + global.padding)
      diagnosis.global = global;
  diagnosis.kind = kindOf(fault, diagnosis);
  return diagnosis;
}

} // namespace invivo::sandbox
