#include "typesys/bitcode/effects.h"

#include "typesys/support/llvm_versions/debug_records.h"
#include "typesys/support/names.h"
#include "typesys/support/words.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>
#include <llvm/IR/Module.h>
#include <set>

namespace invivo {
namespace {

using namespace llvm;

constexpr unsigned maxCallDepth = 4;
/// A table's functions start there, and lead to no further table.
constexpr unsigned depthInTables = 3;
constexpr std::size_t mostCandidates = 64;

/// Libraries often free through a variable, so that users can replace that.
bool frees(const CallBase &call) {
  const auto *hook = dyn_cast<LoadInst>(call.getCalledOperand());
  if (hook && isa<GlobalVariable>(hook->getPointerOperand()))
    return suggests(hook->getPointerOperand()->getName(), Meaning::Frees);
  const StringRef name = plainName(call);
  return name == "free" || name.starts_with("_Zdl");
}

template <class T> void addOnce(std::vector<T> &items, T item) {
  if (items.size() < mostCandidates && !is_contained(items, item))
    items.push_back(std::move(item));
}

class Follower {
public:
  explicit Follower(BodyFinder bodyOf) : bodyOf(bodyOf) {}

  Effects follow(Argument &parameter, unsigned depth = 0) && {
    effects.isUsed = !parameter.use_empty();
    add({&parameter, depth, true});
    for (std::size_t i = 0; i < steps.size(); ++i)
      for (const Step step = steps[i]; Use & use : step.value->uses())
        note(use, step);
    return std::move(effects);
  }

private:
  struct Step {
    Value *value;
    unsigned depth;
    /// As opposed to an address within what it points to.
    bool isItself;
  };

  void add(Step step) {
    if (seen.emplace(step.value, step.isItself).second)
      steps.push_back(step);
  }

  void noteConstant(const Value *other) {
    if (const auto *number = dyn_cast<ConstantInt>(other);
        number && number->getBitWidth() <= 64)
      addOnce(effects.numbers, number->getSExtValue());
  }

  void noteComparisons(const Value &byte) {
    for (const User *user : byte.users())
      if (isa<ZExtInst, SExtInst>(user))
        noteComparisons(*user);
      else if (isa<ICmpInst>(user))
        noteConstant(user->getOperand(1));
  }

  void noteView(const GetElementPtrInst &field) {
    auto *type = dyn_cast<StructType>(field.getSourceElementType());
    if (!type || !type->hasName() || type->getNumElements() == 0)
      return;
    const llvm::Type *last = type->elements().back();
    const auto *inner = dyn_cast<StructType>(last);
    const bool mayGoOn =
        type->getName().starts_with("class.") ||
        (last->isArrayTy() && last->getArrayNumElements() <= 1) ||
        (inner && inner->hasName() && inner->getName().starts_with("union."));
    addOnce<std::uint64_t>(effects.views, mayGoOn ? 0
                                                  : field.getModule()
                                                        ->getDataLayout()
                                                        .getTypeAllocSize(type)
                                                        .getFixedValue());
  }

  void noteCall(CallBase &call, Use &use, Step step) {
    const StringRef name = plainName(call);
    if (frees(call))
      effects.isFreed |= step.isItself;
    if (name == "memset" || name == "memcpy") {
      const bool isTarget = use.getOperandNo() == 0;
      (isTarget ? effects.isWritten : effects.isRead) = true;
      effects.isCleared |= name == "memset" && step.isItself;
    }
    if (hasWord(name, {"equal", "equals", "eq"}, {"cmp"}))
      for (const Value *other : call.args())
        if (StringRef text; other->getType()->isPointerTy() &&
                            getConstantStringInfo(other, text))
          addOnce(effects.texts, text.str());
    if (Argument *next =
            step.depth < maxCallDepth ? parameterFor(use, bodyOf) : nullptr)
      add({next, step.depth + 1, step.isItself});
    if (const auto *entry = dyn_cast<LoadInst>(call.getCalledOperand());
        entry && step.isItself && step.depth < depthInTables)
      if (auto *table = dyn_cast<GlobalVariable>(
              getUnderlyingObject(entry->getPointerOperand()));
          table && table->isConstant() && table->hasInitializer())
        noteViewsIn(*table->getInitializer(), use.getOperandNo());
  }

  /// Of the functions in a table, only one runs, so nothing else is certain.
  void noteViewsIn(const Constant &table, unsigned position) {
    for (const Use &part : table.operands())
      if (const auto *inner = dyn_cast<ConstantAggregate>(part))
        noteViewsIn(*inner, position);
      else if (Function *body = bodyOf(dyn_cast<Function>(part));
               body && position < body->arg_size())
        for (const std::uint64_t view :
             Follower(bodyOf)
                 .follow(*body->getArg(position), depthInTables)
                 .views)
          addOnce(effects.views, view);
  }

  void note(Use &use, Step step) {
    User *user = use.getUser();
    if (isa<LoadInst>(user)) {
      effects.isRead = true;
      if (user->getType()->isIntegerTy(8))
        noteComparisons(*user);
    } else if (auto *store = dyn_cast<StoreInst>(user)) {
      if (store->getPointerOperand() == step.value)
        effects.isWritten = true;
      else if (!isa<AllocaInst>(
                   getUnderlyingObject(store->getPointerOperand())))
        effects.isStored |= step.isItself;
    } else if (auto *element = dyn_cast<GetElementPtrInst>(user)) {
      if (element->getPointerOperand() != step.value)
        return;
      if (step.isItself)
        noteView(*element);
      add({element, step.depth, false});
    } else if (isa<CastInst, PHINode, SelectInst>(user)) {
      add({user, step.depth, step.isItself});
    } else if (isa<ICmpInst>(user) && step.isItself) {
      const Value *other = user->getOperand(1 - use.getOperandNo());
      effects.isCompared = true;
      effects.isCheckedForNull |= isa<ConstantPointerNull>(other);
      noteConstant(other);
    } else if (auto *choice = dyn_cast<SwitchInst>(user)) {
      effects.isCompared = true;
      for (const auto &one : choice->cases())
        noteConstant(one.getCaseValue());
    } else if (auto *operation = dyn_cast<BinaryOperator>(user)) {
      if (operation->getOpcode() == Instruction::And)
        noteConstant(user->getOperand(1 - use.getOperandNo()));
    } else if (auto *call = dyn_cast<CallBase>(user);
               call && call->isArgOperand(&use)) {
      noteCall(*call, use, step);
    }
  }

  BodyFinder bodyOf;
  std::vector<Step> steps;
  std::set<std::pair<Value *, bool>> seen;
  Effects effects;
};

struct Return {
  const Value *value;
  unsigned line;
  /// How many branches decide that it is reached.
  unsigned checks;
  /// The instructions that run just for it.
  std::size_t work;
  bool isBehindLabel;
};

bool isBehindLabel(const DomTreeNode *node) {
  while (node && none_of(*node->getBlock(), hasLabel))
    node = node->getIDom();
  return node;
}

/// Empty if it has only one.
std::vector<Return> findReturns(Function &function) {
  const auto *exit = dyn_cast<ReturnInst>(function.back().getTerminator());
  const auto *result =
      exit ? dyn_cast_or_null<PHINode>(exit->getReturnValue()) : nullptr;
  if (!result)
    return {};
  const DominatorTree tree(function);
  // Clang sends returns through the cleanups of their scopes.
  SmallSetVector<const PHINode *, 4> merges;
  merges.insert(result);
  std::vector<Return> returns;
  for (std::size_t i = 0; i < merges.size(); ++i)
    for (const Use &way : merges[i]->incoming_values()) {
      const BasicBlock *block = merges[i]->getIncomingBlock(way);
      const DomTreeNode *node = tree.getNode(block);
      const DebugLoc &place = block->getTerminator()->getDebugLoc();
      if (const auto *merge = dyn_cast<PHINode>(way))
        merges.insert(merge);
      else if (node && !isa<UndefValue>(way))
        returns.push_back({way, place ? place.getLine() : 0, node->getLevel(),
                           block->size(), isBehindLabel(node)});
    }
  return returns;
}

} // namespace

Effects findEffects(Argument &parameter, BodyFinder bodyOf) {
  return Follower(bodyOf).follow(parameter);
}

std::optional<std::int64_t> findSuccess(Function &function) {
  const std::vector<Return> returns = findReturns(function);
  if (returns.empty())
    return std::nullopt;
  // Success comes last, but for a label for errors. It also comes after the
  // most checks, unless those are nested. Where the two differ, success is the
  // one with fewer returns, or else with more work.
  const Return last = std::ranges::max(returns, {}, [](const Return &one) {
    return std::pair(!one.isBehindLabel, one.line);
  });
  const Return deepest = std::ranges::max(returns, {}, [](const Return &one) {
    return std::pair(one.checks, one.line);
  });
  const auto *constant = dyn_cast<ConstantInt>(
      std::ranges::max(last, deepest, {}, [&](const Return &one) {
        return std::pair(
            -std::ranges::count(returns, one.value, &Return::value), one.work);
      }).value);
  if (!constant || constant->getBitWidth() > 64 ||
      (constant->isNegative() && constant->getBitWidth() > 1))
    return std::nullopt;
  // Beside results that are computed, a larger constant is a bound on them.
  if (constant->getZExtValue() > 1 && any_of(returns, [](const Return &one) {
        return !isa<Constant>(one.value);
      }))
    return std::nullopt;
  return static_cast<std::int64_t>(constant->getZExtValue());
}

} // namespace invivo
