#include "typesys/bitcode/keyed_calls.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace invivo {
namespace {

using namespace llvm;

/// Of a variable or a field. An array's element may have more behind it.
bool isAddressOfScalar(const Value &value) {
  const llvm::Type *type = nullptr;
  if (const auto *local = dyn_cast<AllocaInst>(&value))
    type = local->isArrayAllocation() ? nullptr : local->getAllocatedType();
  else if (const auto *field = dyn_cast<GetElementPtrInst>(&value))
    type = field->getSourceElementType()->isStructTy() &&
                   field->getNumIndices() == 2
               ? field->getResultElementType()
               : nullptr;
  return type &&
         (type->isIntOrPtrTy() || type->isFloatTy() || type->isDoubleTy());
}

KeyedCall::Extra describeExtra(const Value &value) {
  using Kind = KeyedCall::Extra::Kind;
  const llvm::Type &type = *value.getType();
  if (StringRef text; type.isPointerTy() && getConstantStringInfo(&value, text))
    return {.kind = Kind::Text, .text = text.str()};
  KeyedCall::Extra extra{type.isIntegerTy(32)       ? Kind::Int
                         : type.isIntegerTy(64)     ? Kind::Long
                         : type.isDoubleTy()        ? Kind::Double
                         : isAddressOfScalar(value) ? Kind::Slot
                                                    : Kind::Other};
  if (const auto *number = dyn_cast<ConstantInt>(&value))
    extra.number = number->getValue().trySExtValue();
  else if (isa<ConstantPointerNull>(value))
    extra.number = 0;
  return extra;
}

} // namespace

std::vector<KeyedCall> findKeyedCalls(const Function &callee) {
  std::vector<KeyedCall> calls;
  const std::size_t named = callee.arg_size();
  if (!callee.isVarArg() || named == 0)
    return calls;
  for (const Use &use : callee.materialized_uses()) {
    const auto *call = dyn_cast<CallBase>(use.getUser());
    const auto *key =
        call && call->isCallee(&use) && call->arg_size() >= named
            ? dyn_cast<ConstantInt>(call->getArgOperand(named - 1))
            : nullptr;
    if (!key || key->getBitWidth() > 64)
      continue;
    KeyedCall &keyed = calls.emplace_back(KeyedCall{key->getSExtValue()});
    for (const Use &extra : drop_begin(call->args(), named))
      keyed.extras.push_back(describeExtra(*extra));
  }
  return calls;
}

} // namespace invivo
