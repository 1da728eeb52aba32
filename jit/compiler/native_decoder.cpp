#include "jit/compiler/native_decoder.h"

#include "typesys/support/llvm_versions/target.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace invivo {
namespace {

using namespace llvm;

std::unique_ptr<TargetMachine> createPlainTarget() {
  InitializeNativeTarget();
  InitializeNativeTargetDisassembler();
  const TargetName triple("x86_64-unknown-linux-gnu");
  std::string error;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, "x86-64", "", {}, Reloc::PIC_));
}

class NativeDecoder {
public:
  DecodedFunction decode(AddressRange code) const {
    constexpr std::int8_t stackPointer = 4;
    constexpr std::int8_t framePointer = 5;
    // push %rbp; mov %rsp, %rbp
    const bool keepsFramePointer =
        StringRef(pointerAt<char>(code.begin), code.size())
            .contains("\x55\x48\x89\xe5");
    DecodedFunction found;
    MCInst instruction;
    std::uint64_t length = 0;
    // LLVM takes a lock prefix for an instruction of its own.
    std::uint64_t prefix = 0;
    for (Address at = code.begin;
         at < code.end && disassembler->getInstruction(instruction = {}, length,
                          {pointerAt(at), code.end - at}, at,
                          nulls()) == MCDisassembler::Success;
         at += length) {
      const MCInstrDesc &form = forms.get(instruction.getOpcode());
      if (form.isCall() || form.isBranch()) {
        if (instruction.size() > 0 && instruction.getOperand(0).isImm())
          if (const Address target =
                  at + length + instruction.getOperand(0).getImm();
              !code.contains(target))
            found.callees.push_back(target);
      } else if (auto access = accessOf(instruction, form);
                 access && access->base != stackPointer &&
                 !(keepsFramePointer && access->base == framePointer)) {
        access->instruction = at - prefix;
        access->length = length + prefix;
        found.accesses.push_back(*access);
      }
      prefix = forms.getName(instruction.getOpcode()).ends_with("_PREFIX")
                   ? prefix + length
                   : 0;
    }
    return found;
  }

private:
  /// Nothing for any but a whole general register, or none.
  std::optional<std::int8_t> numberOf(const MCOperand &operand) const {
    if (!operand.isReg())
      return std::nullopt;
    if (operand.getReg() == 0)
      return NativeAccess::none;
    const StringRef name = registers.getName(operand.getReg());
    if (!name.starts_with("R") || name.ends_with("D") || name == "RIP" ||
        name == "RIZ")
      return std::nullopt;
    return static_cast<std::int8_t>(
        registers.getEncodingValue(operand.getReg()));
  }

  std::optional<NativeAccess> accessOf(const MCInst &instruction,
                                       const MCInstrDesc &form) const {
    enum Part : std::uint8_t { Base, Scale, Index, Displacement, Segment };
    const auto *first = find_if(form.operands(), [](const MCOperandInfo &one) {
      return one.OperandType == MCOI::OPERAND_MEMORY;
    });
    const unsigned start = first - form.operands().begin();
    // These need not touch their first byte.
    const StringRef name = forms.getName(instruction.getOpcode());
    if (!(form.mayLoad() || form.mayStore()) ||
        start + Segment >= instruction.size() || name.contains("MASK") ||
        name.contains("PREFETCH") || name.ends_with("k") ||
        name.ends_with("kz"))
      return std::nullopt;
    const auto part = [&](Part which) {
      return instruction.getOperand(start + which);
    };
    const auto base = numberOf(part(Base));
    const auto index = numberOf(part(Index));
    if (!base || !index || std::max(*base, *index) == NativeAccess::none ||
        !part(Scale).isImm() || !part(Displacement).isImm() ||
        numberOf(part(Segment)) != NativeAccess::none)
      return std::nullopt;
    return NativeAccess{
        .displacement = static_cast<std::int32_t>(part(Displacement).getImm()),
        .base = *base,
        .index = *index,
        .scale = static_cast<std::uint8_t>(part(Scale).getImm()),
        .isWrite = form.mayStore()};
  }

  /// Only for its descriptions, whose own constructors differ among versions.
  const std::unique_ptr<TargetMachine> target = createPlainTarget();
  const MCInstrInfo &forms = *target->getMCInstrInfo();
  const MCRegisterInfo &registers = *target->getMCRegisterInfo();
  MCContext context{target->getTargetTriple(), target->getMCAsmInfo(),
                    &registers, target->getMCSubtargetInfo()};
  const std::unique_ptr<MCDisassembler> disassembler{
      target->getTarget().createMCDisassembler(*target->getMCSubtargetInfo(),
                                               context)};
};

} // namespace

DecodedFunction decodeNative(AddressRange code) {
  static const NativeDecoder decoder;
  return decoder.decode(code);
}

} // namespace invivo
