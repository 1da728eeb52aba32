// Traces a branch back to what decides it.
#pragma once

#include "typesys/types/condition.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace llvm {
class Function;
} // namespace llvm

namespace invivo {

/// By a struct and the index of its field, or by a global: the shortest
/// function that stores an argument or a constant there.
using Setters =
    std::map<std::pair<std::string, std::uint64_t>, const llvm::Function *>;

/// The function is in SSA form, for both of these.
void addSetter(llvm::Function &function, Setters &setters);
Condition findCondition(llvm::Function &function, std::uint32_t line,
                        std::uint32_t target,
                        llvm::function_ref<const Setters &()> allSetters);

} // namespace invivo
