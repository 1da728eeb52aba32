// Proves that a pointer is only accessed within a constant number of bytes.
#include "typesys/bitcode/uses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace invivo {
namespace {

using namespace llvm;
/// Nothing where there is no constant bound.
using Bytes = std::optional<std::int64_t>;

constexpr std::int64_t largest = 1 << 20;

/// The offsets that an address takes.
struct Offsets {
  std::int64_t least = 0;
  std::int64_t most = 0;
};

class Reach {
public:
  Reach(Argument &pointer, BodyFinder bodyOf, unsigned &budget)
      : pointer(pointer), function(*pointer.getParent()), bodyOf(bodyOf),
        budget(budget) {}

  Bytes measure() {
    std::int64_t end = 0;
    SetVector<Value *> addresses;
    addresses.insert(&pointer);
    for (std::size_t i = 0; i < addresses.size(); ++i)
      for (Use &use : addresses[i]->uses()) {
        auto *user = cast<Instruction>(use.getUser());
        if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
          addresses.insert(user);
        if (isa<GetElementPtrInst, PHINode, SelectInst, ICmpInst>(user))
          continue;
        const Bytes size = bytesAccessed(use);
        const auto offsets =
            size
                ? offsetsOf(evolution.getMinusSCEV(evolution.getSCEV(use),
                                                   evolution.getSCEV(&pointer)),
                            *user->getParent())
                : std::nullopt;
        if (!size || !offsets || offsets->least < 0)
          return std::nullopt;
        end = std::max(end, offsets->most + *size);
      }
    return end <= largest ? Bytes(end) : std::nullopt;
  }

private:
  Bytes bytesAccessed(Use &use) {
    User *user = use.getUser();
    if (isa<LoadInst>(user) ||
        (isa<StoreInst>(user) && use.getOperandNo() == 1))
      return function.getParent()->getDataLayout().getTypeStoreSize(
          getLoadStoreType(user));
    const auto *call = dyn_cast<CallBase>(user);
    if (call && call->arg_size() >= 3 &&
        is_contained({"memcpy", "memmove", "memset", "memcmp"},
                     plainName(*call))) {
      const auto *size = dyn_cast<ConstantInt>(call->getArgOperand(2));
      return size ? Bytes(size->getLimitedValue(largest + 1)) : std::nullopt;
    }
    Argument *next = parameterFor(use, bodyOf);
    if (!next || budget == 0)
      return std::nullopt;
    --budget;
    return Reach(*next, bodyOf, budget).measure();
  }

  /// The number of the last iteration in which `block` runs.
  Bytes lastIteration(const Loop &loop, const BasicBlock &block) {
    SmallVector<BasicBlock *> exits;
    loop.getExitingBlocks(exits);
    for (BasicBlock *exit : exits)
      if (const auto *count =
              dyn_cast<SCEVConstant>(evolution.getExitCount(&loop, exit))) {
        const bool leavesFirst =
            loop.contains(&block) && dominators.properlyDominates(exit, &block);
        return static_cast<std::int64_t>(
                   count->getAPInt().getLimitedValue(largest + 1)) -
               (leavesFirst ? 1 : 0);
      }
    return std::nullopt;
  }

  std::optional<Offsets> offsetsOf(const SCEV *offset,
                                   const BasicBlock &block) {
    if (const auto *constant = dyn_cast<SCEVConstant>(offset)) {
      const std::int64_t value = constant->getAPInt().getSExtValue();
      return value < -largest || value > largest
                 ? std::nullopt
                 : std::optional(Offsets{value, value});
    }
    const auto *recurrence = dyn_cast<SCEVAddRecExpr>(offset);
    if (!recurrence || !recurrence->isAffine())
      return std::nullopt;
    const auto start = offsetsOf(recurrence->getStart(), block);
    const auto step = offsetsOf(recurrence->getOperand(1), block);
    const Bytes last = lastIteration(*recurrence->getLoop(), block);
    if (!start || !step || !last || step->least != step->most)
      return std::nullopt;
    const std::int64_t moved = step->most * std::max<std::int64_t>(*last, 0);
    return Offsets{start->least + std::min<std::int64_t>(moved, 0),
                   start->most + std::max<std::int64_t>(moved, 0)};
  }

  Argument &pointer;
  Function &function;
  BodyFinder bodyOf;
  /// Callees that may yet be looked into, which also ends recursion.
  unsigned &budget;
  TargetLibraryInfoImpl libraries{
      Triple(function.getParent()->getTargetTriple())};
  TargetLibraryInfo library{libraries};
  AssumptionCache assumptions{function};
  DominatorTree dominators{function};
  LoopInfo loops{dominators};
  ScalarEvolution evolution{function, library, assumptions, dominators, loops};
};

} // namespace

std::uint64_t findFixedBytes(Argument &pointer, BodyFinder bodyOf) {
  unsigned budget = 64;
  return Reach(pointer, bodyOf, budget).measure().value_or(0);
}

} // namespace invivo
