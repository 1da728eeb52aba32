// A sparse set tests `dense[sparse[key]] == key`, which is right whatever the
// sparse table holds. So that table is left unset on purpose.
#include "capture/objects/file_table.h"
#include "jit/passes/passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace invivo {
namespace {

using namespace llvm;

/// The variable that the value is read from, in Clang's own IR.
const AllocaInst *variableOf(const Value *value) {
  while (const auto *conversion = dyn_cast<CastInst>(value))
    value = conversion->getOperand(0);
  return dyn_cast_or_null<AllocaInst>(getLoadStorePointerOperand(value));
}

/// Whether it comes of the key by that many reads of tables.
bool isLookedUp(const Value *value, const AllocaInst &key, unsigned reads,
                unsigned depth = 0) {
  constexpr unsigned deepest = 12;
  const auto follows = [&](const Value *earlier, unsigned left) {
    return depth < deepest && isLookedUp(earlier, key, left, depth + 1);
  };
  if (const AllocaInst *variable = variableOf(value))
    return variable == &key
               ? reads == 0
               : any_of(variable->users(), [&](const User *user) {
                   const auto *store = dyn_cast<StoreInst>(user);
                   return store && follows(store->getValueOperand(), reads);
                 });
  if (const auto *load = dyn_cast<LoadInst>(value))
    return reads > 0 && follows(load->getPointerOperand(), reads - 1);
  // The call is of an operator[].
  return isa<CastInst, GetElementPtrInst, CallBase>(value) &&
         any_of(cast<User>(value)->operands(),
                [&](const Value *operand) { return follows(operand, reads); });
}

bool testsMembership(const Instruction &instruction) {
  const auto *test = dyn_cast<ICmpInst>(&instruction);
  const auto hasKeyAt = [&](unsigned side) {
    const AllocaInst *key = variableOf(test->getOperand(side));
    return key && key->getAllocatedType()->isIntegerTy() &&
           isLookedUp(test->getOperand(1 - side), *key, 2);
  };
  return test && test->isEquality() && (hasKeyAt(0) || hasKeyAt(1));
}

} // namespace

void markSparseSets(Module &module) {
  // A larger one does other work too.
  constexpr std::size_t mostBlocks = 24;
  for (Function &function : module)
    if (function.size() <= mostBlocks &&
        any_of(instructions(function), testsMembership))
      function.addFnAttr(meantUnsetAttribute);
}

} // namespace invivo
