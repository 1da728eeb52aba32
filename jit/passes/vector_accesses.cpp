// The x86 intrinsics that touch memory, of which AddressSanitizer's pass knows
// nothing. Each lane gets a check of its own, of no bytes where it is masked.
#include "jit/passes/passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

/// Positions among an intrinsic's operands.
constexpr int none = -1;
constexpr int result = -2;

struct Form {
  StringLiteral prefix;
  bool isWrite;
  int base;
  int data;
  int mask = none;
  /// The operand with the indexes, if any. The last operand is then their
  /// scale.
  int indexes = none;
};

constexpr std::array forms = {
    Form{"sse3.ldu.dq", false, 0, result},
    Form{"avx.ldu.dq", false, 0, result},
    Form{"avx.maskload.", false, 0, result, 1},
    Form{"avx2.maskload.", false, 0, result, 1},
    Form{"avx.maskstore.", true, 0, 2, 1},
    Form{"avx2.maskstore.", true, 0, 2, 1},
    Form{"sse2.maskmov.dqu", true, 2, 0, 1},
    Form{"mmx.movnt.dq", true, 0, 1},
    Form{"directstore", true, 0, 1},
    Form{"avx2.gather.", false, 1, result, 3, 2},
    Form{"avx512.mask.gather", false, 1, result, 3, 2},
    Form{"avx512.mask.scatter", true, 0, 3, 1, 2},
};

unsigned lanesOf(const Value *vector) {
  return cast<FixedVectorType>(vector->getType())->getNumElements();
}

void addChecks(IntrinsicInst &call, const Form &form) {
  IRBuilder<> builder(&call);
  const FunctionCallee check = call.getModule()->getOrInsertFunction(
      form.isWrite ? "__asan_storeN" : "__asan_loadN", builder.getVoidTy(),
      builder.getInt64Ty(), builder.getInt64Ty());
  const Value *data =
      form.data == result ? &call : call.getArgOperand(form.data);
  const std::uint64_t size =
      call.getModule()->getDataLayout().getTypeStoreSize(data->getType());
  Value *base = builder.CreatePtrToInt(call.getArgOperand(form.base),
                                       builder.getInt64Ty());
  if (form.mask == none) {
    builder.CreateCall(check, {base, builder.getInt64(size)});
    return;
  }
  Value *mask = call.getArgOperand(form.mask);
  mask = builder.CreateBitCast(
      mask, VectorType::getInteger(cast<VectorType>(mask->getType())));
  Value *indexes =
      form.indexes == none ? nullptr : call.getArgOperand(form.indexes);
  const std::uint64_t laneSize = size / lanesOf(data);
  for (unsigned lane = 0;
       lane < std::min(lanesOf(mask), lanesOf(indexes ? indexes : mask));
       ++lane) {
    Value *offset =
        indexes
            ? builder.CreateMul(
                  builder.CreateSExt(
                      builder.CreateExtractElement(indexes, lane),
                      builder.getInt64Ty()),
                  builder.CreateZExt(call.getArgOperand(call.arg_size() - 1),
                                     builder.getInt64Ty()))
            : builder.getInt64(lane * laneSize);
    Value *isActive =
        builder.CreateIsNeg(builder.CreateExtractElement(mask, lane));
    builder.CreateCall(
        check, {builder.CreateSelect(isActive, builder.CreateAdd(base, offset),
                                     builder.getInt64(0)),
                builder.CreateSelect(isActive, builder.getInt64(laneSize),
                                     builder.getInt64(0))});
  }
}

} // namespace

void checkVectorAccesses(Module &module) {
  for (Function &intrinsic : make_early_inc_range(module)) {
    StringRef name = intrinsic.getName();
    if (!name.consume_front("llvm.x86."))
      continue;
    for (const Form &form : forms)
      if (name.starts_with(form.prefix))
        for (User *user : intrinsic.users())
          if (auto *call = cast<IntrinsicInst>(user);
              call->getFunction()->hasFnAttribute(Attribute::SanitizeAddress))
            addChecks(*call, form);
  }
}

} // namespace invivo
