// What a function's code shows about its parameters.
#pragma once

#include "typesys/types/signature.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

namespace llvm {
class Argument;
class CallBase;
class Function;
class Use;
} // namespace llvm

namespace invivo {

/// Gives a callee's definition in SSA form, or null.
using BodyFinder = llvm::function_ref<llvm::Function *(llvm::Function *)>;

/// Fills in each parameter's `uses`. An argument may be null.
void findUses(std::vector<Parameter> &parameters,
              const std::vector<llvm::Argument *> &arguments,
              BodyFinder bodyOf);

/// Uses::fixedBytes.
std::uint64_t findFixedBytes(llvm::Argument &pointer, BodyFinder bodyOf);

/// The callee's name, without the marks of its fortified and ISO variants.
llvm::StringRef plainName(const llvm::CallBase &call);

/// The parameter that a call's argument becomes, or null.
llvm::Argument *parameterFor(const llvm::Use &argument, BodyFinder bodyOf);

} // namespace invivo
