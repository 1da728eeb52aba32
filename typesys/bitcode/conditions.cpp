#include "typesys/bitcode/conditions.h"

#include "typesys/bitcode/uses.h"
#include "typesys/support/names.h"
#include "typesys/support/words.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace invivo {
namespace {

using namespace llvm;
using StateName = Setters::key_type;

std::optional<StateName> nameOfState(const Value *address) {
  if (isa<GlobalVariable>(address))
    return StateName(address->getName(), 0);
  const auto *field = dyn_cast<GEPOperator>(address);
  const auto *type =
      field ? dyn_cast<StructType>(field->getSourceElementType()) : nullptr;
  const auto *index = type && type->hasName() && field->getNumIndices() == 2
                          ? dyn_cast<ConstantInt>(field->getOperand(2))
                          : nullptr;
  if (!index)
    return std::nullopt;
  // Between "struct." and the number that tells the files' copies apart.
  return StateName(type->getName().split('.').second.split('.').first,
                   index->getZExtValue());
}

/// The value, and all from which it is computed without a load or a call.
SetVector<Value *> findIngredients(Value *value) {
  constexpr std::size_t mostValues = 32;
  SetVector<Value *> all;
  all.insert(value);
  for (std::size_t i = 0; i < std::min(all.size(), mostValues); ++i)
    if (isa<CmpInst, CastInst, BinaryOperator, PHINode, SelectInst>(all[i]))
      for (Value *operand : cast<User>(all[i])->operands())
        all.insert(operand);
  return all;
}

bool isOnLine(const Instruction &instruction, std::uint32_t line) {
  return instruction.getDebugLoc() &&
         instruction.getDebugLoc().getLine() == line;
}

bool hasLine(const BasicBlock *block, std::uint32_t line) {
  return any_of(*block,
                [&](const Instruction &one) { return isOnLine(one, line); });
}

/// Of a line's several branches, the one that leads there directly.
Instruction *findBranch(Function &function, std::uint32_t line,
                        std::uint32_t target) {
  Instruction *found = nullptr;
  for (BasicBlock &block : function) {
    Instruction *branch = block.getTerminator();
    if (!isa<BranchInst, SwitchInst>(branch) ||
        branch->getNumSuccessors() < 2 || !isOnLine(*branch, line))
      continue;
    found = branch;
    if (any_of(successors(&block),
               [&](const BasicBlock *next) { return hasLine(next, target); }))
      break;
  }
  return found;
}

Condition describeCall(const CallBase &call) {
  using Kind = Condition::Kind;
  const auto *hook = dyn_cast<LoadInst>(call.getCalledOperand());
  const StringRef name =
      hook ? hook->getPointerOperand()->getName() : plainName(call);
  for (const Value *argument : call.args())
    if (StringRef text; argument->getType()->isPointerTy() &&
                        getConstantStringInfo(argument, text)) {
      if (name.ends_with("getenv"))
        return {Kind::Environment, text.str()};
      if (hasWord(name, {"equal", "equals", "eq"}, {"cmp"}))
        return {Kind::Text, text.str()};
    }
  if (call.getType()->isPointerTy() && suggests(name, Meaning::Allocates))
    return {Kind::Allocation};
  return name.empty() ? Condition() : Condition{Kind::Result, name.str()};
}

} // namespace

void addSetter(Function &function, Setters &setters) {
  constexpr unsigned longest = 200;
  if (function.getInstructionCount() > longest)
    return;
  for (Instruction &instruction : instructions(function)) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    const auto name =
        store ? nameOfState(store->getPointerOperand()) : std::nullopt;
    if (!name || !any_of(findIngredients(store->getValueOperand()),
                         [&](const Value *one) {
                           return isa<Argument>(one) ||
                                  (isa<ConstantInt>(one) &&
                                   !cast<ConstantInt>(one)->isZero() &&
                                   function.size() <= 4);
                         }))
      continue;
    if (const Function *&known = setters[*name];
        !known || function.getInstructionCount() < known->getInstructionCount())
      known = &function;
  }
}

Condition findCondition(Function &function, std::uint32_t line,
                        std::uint32_t target,
                        function_ref<const Setters &()> allSetters) {
  using Kind = Condition::Kind;
  Instruction *branch = findBranch(function, line, target);
  Condition best;
  if (!branch)
    return best;
  const ConstantInt *constant = nullptr;
  for (const Value *value : findIngredients(branch->getOperand(0))) {
    Condition own;
    if (const auto *number = dyn_cast<ConstantInt>(value);
        number && !constant && !number->isZero() && number->getBitWidth() > 1) {
      constant = number;
    } else if (const auto *call = dyn_cast<CallBase>(value)) {
      own = describeCall(*call);
    } else if (const auto *parameter = dyn_cast<Argument>(value)) {
      own = {Kind::Parameter, std::to_string(parameter->getArgNo() + 1)};
    } else if (const auto *load = dyn_cast<LoadInst>(value)) {
      if (const auto name = nameOfState(load->getPointerOperand())) {
        const auto setter = allSetters().find(*name);
        own = setter == allSetters().end() || setter->second == &function
                  ? Condition{Kind::State, name->first}
                  : Condition{Kind::Setting, name->first,
                              setter->second->getName().str()};
      }
    }
    best = own.kind > best.kind ? own : best;
  }
  if (auto *choice = dyn_cast<SwitchInst>(branch)) {
    constant = nullptr;
    for (const auto &one : choice->cases())
      if (!constant && hasLine(one.getCaseSuccessor(), target))
        constant = one.getCaseValue();
  }
  if (constant && constant->getBitWidth() <= 64)
    best.value = constant->getSExtValue();
  return best;
}

} // namespace invivo
