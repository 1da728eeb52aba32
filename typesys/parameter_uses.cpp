#include "typesys/parameter_uses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace invivo {
namespace {

using namespace llvm;
using Values = SmallSetVector<Value *, 16>;

constexpr unsigned maxCallDepth = 4;

void promoteLocals(Function &function) {
  SmallVector<AllocaInst *> locals;
  for (Instruction &instruction : function.getEntryBlock())
    if (auto *local = dyn_cast<AllocaInst>(&instruction))
      if (isAllocaPromotable(local))
        locals.push_back(local);
  if (locals.empty())
    return;
  DominatorTree dominators(function);
  PromoteMemToReg(locals, dominators);
}

/// `root` and what is computed from it without going through memory.
Values derivedFrom(Value &root) {
  if (auto *argument = dyn_cast<Argument>(&root))
    promoteLocals(*argument->getParent());
  Values values;
  values.insert(&root);
  for (std::size_t i = 0; i < values.size(); ++i)
    for (User *user : values[i]->users()) {
      auto *element = dyn_cast<GetElementPtrInst>(user);
      if (element ? element->getPointerOperand() == values[i]
                  : isa<CastInst, PHINode, SelectInst, BinaryOperator>(user))
        values.insert(user);
    }
  return values;
}

Argument *parameterFor(const CallBase &call, const Use &argument) {
  Function *callee = call.getCalledFunction();
  const unsigned position = call.getArgOperandNo(&argument);
  if (!callee || callee->isDeclaration() || position >= callee->arg_size())
    return nullptr;
  return callee->getArg(position);
}

/// The callee's name, without the marks of its fortified and ISO variants.
StringRef plainName(const CallBase &call) {
  if (isa<MemIntrinsic>(call))
    return "memcpy";
  const Function *callee = call.getCalledFunction();
  StringRef name = callee ? callee->getName() : "";
  name.consume_front("__isoc99_");
  name.consume_front("__");
  name.consume_back("_chk");
  name.consume_back(".inline");
  return name;
}

bool reaches(Argument &pointer,
             function_ref<bool(const CallBase &, unsigned)> isSink,
             unsigned depth) {
  for (Value *value : derivedFrom(pointer))
    for (Use &use : value->uses()) {
      auto *call = dyn_cast<CallBase>(use.getUser());
      if (!call || !call->isArgOperand(&use))
        continue;
      if (isSink(*call, call->getArgOperandNo(&use)))
        return true;
      Argument *next = parameterFor(*call, use);
      if (next && depth < maxCallDepth && reaches(*next, isSink, depth + 1))
        return true;
    }
  return false;
}

bool indexes(const Values &integers, const Values &pointers) {
  return any_of(pointers, [&](Value *pointer) {
    auto *element = dyn_cast<GetElementPtrInst>(pointer);
    return element && any_of(element->indices(), [&](Value *index) {
             return integers.contains(index);
           });
  });
}

/// `pointer + length` is compared with something or kept for later.
bool marksEnd(GetElementPtrInst &element, const Values &pointers) {
  return pointers.contains(element.getPointerOperand()) &&
         any_of(element.users(), [&](User *user) {
           auto *store = dyn_cast<StoreInst>(user);
           return isa<ICmpInst>(user) ||
                  (store && store->getValueOperand() == &element);
         });
}

bool bounds(Argument &length, Argument &pointer, unsigned depth);

bool passedTogether(CallBase &call, const Use &length, const Values &pointers,
                    unsigned depth) {
  const StringRef name = plainName(call);
  const bool takesLength = name.starts_with("mem") ||
                           name.starts_with("strn") || name.ends_with("write");
  Argument *nextLength = parameterFor(call, length);
  return any_of(call.args(), [&](const Use &argument) {
    if (!pointers.contains(argument.get()))
      return false;
    Argument *nextPointer = parameterFor(call, argument);
    if (!nextLength || !nextPointer)
      return takesLength && length->getType()->isIntegerTy(64);
    return depth < maxCallDepth && bounds(*nextLength, *nextPointer, depth + 1);
  });
}

bool bounds(Argument &length, Argument &pointer, unsigned depth) {
  const Values pointers = derivedFrom(pointer);
  for (Value *value : derivedFrom(length))
    for (Use &use : value->uses()) {
      User *user = use.getUser();
      if (auto *element = dyn_cast<GetElementPtrInst>(user);
          element && marksEnd(*element, pointers))
        return true;
      if (isa<ICmpInst>(user)) {
        Value *other = user->getOperand(1 - use.getOperandNo());
        if (auto *widened = dyn_cast<CastInst>(other))
          other = widened->getOperand(0);
        if (!isa<Constant>(other) && indexes(derivedFrom(*other), pointers))
          return true;
      }
      if (auto *call = dyn_cast<CallBase>(user);
          call && call->isArgOperand(&use) &&
          passedTogether(*call, use, pointers, depth))
        return true;
    }
  return false;
}

bool isFormatOperand(const CallBase &call, unsigned position) {
  const StringRef name = plainName(call);
  if (!name.ends_with("printf") && !name.ends_with("scanf") &&
      !name.ends_with("syslog"))
    return false;
  // The format is the last fixed parameter, or comes just before a va_list.
  const FunctionType *type = call.getFunctionType();
  return position + (type->isVarArg() ? 1 : 2) == type->getNumParams();
}

bool isDestinationOperand(const CallBase &call, unsigned position) {
  return position ==
         StringSwitch<unsigned>(plainName(call))
             .Cases("strcpy", "stpcpy", "strncpy", "strcat", "strncat", 0)
             .Cases("sprintf", "vsprintf", "snprintf", "vsnprintf", 0)
             .Cases("memcpy", "memset", "fgets", "fread", "getcwd", 0)
             .Cases("read", "recv", "realpath", 1)
             .Default(~0U);
}

} // namespace

bool boundsAccesses(Argument &length, Argument &pointer) {
  return bounds(length, pointer, 0);
}

bool reachesFormat(Argument &pointer) {
  return reaches(pointer, isFormatOperand, 0);
}

bool reachesDestination(Argument &pointer) {
  return reaches(pointer, isDestinationOperand, 0);
}

} // namespace invivo
