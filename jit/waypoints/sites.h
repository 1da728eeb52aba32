// Shows a domain the sites of one kind at one place of the unoptimised code.
#pragma once

#include "jit/waypoints/site.h"

#include <set>

namespace invivo {

/// `changed` holds line numbers of the function's file.
void visitBlock(const waypoints::Domain &domain, GroupInProgress &group,
                llvm::BasicBlock &block,
                const std::set<std::uint32_t> &changed);

void visitCall(const waypoints::Domain &domain, GroupInProgress &group,
               llvm::CallBase &call, bool mayAllocate);

/// For any instruction.
void visitComparisons(const waypoints::Domain &domain, GroupInProgress &group,
                      llvm::Instruction &instruction);

/// For a call of the C header's invivo_v1_update.
void markDeclaredUpdate(GroupInProgress &group, llvm::CallBase &call);

} // namespace invivo
