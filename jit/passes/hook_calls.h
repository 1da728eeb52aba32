// Calls of the sandbox's hooks for undefined behaviour.
#pragma once

#include "jit/code/check_traits.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <cstring>

namespace invivo {

/// Stands for a check until the sanitizer passes are over, which would count
/// its branch. It takes a condition, and then what imports::outOfBounds does.
inline constexpr const char *boundsMarker = "invivo.bounds";
/// Of the strings that only hooks read. They need no red zones.
inline constexpr const char *hookTextSymbol = "invivo.text";

template <class Traits>
llvm::Value *wordOf(llvm::IRBuilder<> &builder, Traits traits) {
  std::uint64_t word = 0;
  std::memcpy(&word, &traits, sizeof traits);
  return builder.getInt64(word);
}

inline llvm::Value *hookText(llvm::IRBuilder<> &builder, llvm::StringRef text) {
  return builder.CreateGlobalString(text, hookTextSymbol);
}

inline llvm::CallInst *callHook(llvm::IRBuilder<> &builder,
                                llvm::StringRef name, llvm::Type *result,
                                llvm::ArrayRef<llvm::Value *> arguments) {
  llvm::SmallVector<llvm::Type *> types;
  for (const llvm::Value *argument : arguments)
    types.push_back(argument->getType());
  llvm::CallInst *call = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          name, llvm::FunctionType::get(result, types, false)),
      arguments);
  call->setDoesNotThrow();
  // Its return address stands for the place.
  call->addFnAttr(llvm::Attribute::NoMerge);
  return call;
}

inline llvm::CallInst *markBounds(llvm::IRBuilder<> &builder,
                                  llvm::Value *mayBeOutside,
                                  BoundsTraits traits, llvm::Value *position,
                                  llvm::Value *size, llvm::Value *object) {
  llvm::CallInst *call =
      callHook(builder, boundsMarker, builder.getVoidTy(),
               {mayBeOutside, wordOf(builder, traits), position, size, object});
  call->addFnAttr(llvm::Attribute::WillReturn);
  call->addFnAttr(
      llvm::Attribute::get(builder.getContext(), "call-inline-cost", "0"));
  call->addParamAttr(4, llvm::Attribute::ReadOnly);
  call->setOnlyAccessesInaccessibleMemOrArgMem();
  return call;
}

inline bool isCallOf(const llvm::Value *value, llvm::StringRef name) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(value);
  return call && call->getCalledOperand()->getName() == name;
}

/// A copy, so that they can be erased.
inline llvm::SmallVector<llvm::CallInst *> callsOf(llvm::Module &module,
                                                   llvm::StringRef name) {
  llvm::SmallVector<llvm::CallInst *> calls;
  if (llvm::Function *function = module.getFunction(name))
    for (llvm::User *user : function->users())
      calls.push_back(llvm::cast<llvm::CallInst>(user));
  return calls;
}

} // namespace invivo
