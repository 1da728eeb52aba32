#include "typesys/bitcode/uses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

namespace invivo {
namespace {

using namespace llvm;
using Values = SmallSetVector<Value *, 16>;

constexpr unsigned maxUseDepth = 6;

/// `root` and what is computed from it without going through memory.
Values derivedFrom(Value &root) {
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

bool isFormatOperand(const CallBase &call, unsigned position) {
  const StringRef name = plainName(call);
  if (!name.ends_with("printf") && !name.ends_with("scanf") &&
      !name.ends_with("syslog"))
    return false;
  // The format is the last fixed parameter, or comes just before a va_list.
  const FunctionType *type = call.getFunctionType();
  return position + (type->isVarArg() ? 1 : 2) == type->getNumParams();
}

/// What the C library does with each argument: d for a destination, r for bytes
/// that it reads, s for a string and p for a path.
StringRef rolesOf(StringRef function) {
  static const std::map<StringRef, std::set<StringRef>> byRoles = {
      {"ds", {"strcpy", "stpcpy", "strcat"}},
      {"dr", {"memcpy", "memmove", "strncpy", "strncat"}},
      {"d",
       {"sprintf", "vsprintf", "snprintf", "vsnprintf", "memset", "fgets",
        "fread", "getcwd"}},
      {"-d", {"read", "recv", "pread"}},
      {"pd", {"realpath"}},
      {"rr", {"memcmp", "bcmp", "memchr", "strncmp", "strncasecmp"}},
      {"r", {"fwrite", "strnlen", "strndup"}},
      {"-r", {"write"}},
      {"s",
       {"strlen", "strdup", "strchr", "strrchr", "fputs", "puts", "strtol",
        "strtoul", "strtod", "atoi", "sscanf"}},
      {"ss",
       {"strcmp", "strcasecmp", "strstr", "strspn", "strcspn", "wcslen",
        "wcscmp", "wcsdup", "wcschr"}},
      {"p", {"open", "open64", "fopen", "fopen64", "freopen"}},
      {"-p", {"openat", "openat64"}}};
  for (const auto &[roles, functions] : byRoles)
    if (functions.contains(function))
      return roles;
  return "";
}

/// Returns false if it is not one of the C library's that we know.
bool noteLibraryCall(const CallBase &call, unsigned position, Uses &uses) {
  const StringRef name = plainName(call);
  const char role = isFormatOperand(call, position)   ? 'f'
                    : position < rolesOf(name).size() ? rolesOf(name)[position]
                                                      : '-';
  std::string *evidence = role == 'd'   ? &uses.asDestination
                          : role == 's' ? &uses.asString
                          : role == 'p' ? &uses.asPath
                          : role == 'f' ? &uses.asFormat
                                        : nullptr;
  // A function may only measure a string where it is given no length.
  if (evidence && (evidence->empty() || *evidence == "strlen"))
    *evidence = name;
  if (role != '-')
    (role == 'd' ? uses.isWritten : uses.isRead) = true;
  return role != '-';
}

bool readsOwnWrite(const LoadInst &load) {
  const Value *address = load.getPointerOperand();
  return any_of(address->users(), [&](const User *user) {
    const auto *store = dyn_cast<StoreInst>(user);
    return store && store->getPointerOperand() == address &&
           store->getParent() == load.getParent() && store->comesBefore(&load);
  });
}

void noteAccesses(Argument &start, BodyFinder bodyOf, Uses &uses) {
  // Breadth first, so that the limit on depth cuts off only what is far.
  std::vector<std::pair<Argument *, unsigned>> queue = {{&start, 0}};
  std::set<Argument *> seen = {&start};
  for (std::size_t i = 0; i < queue.size(); ++i)
    for (Value *value : derivedFrom(*queue[i].first))
      for (Use &use : value->uses()) {
        User *user = use.getUser();
        auto *call = dyn_cast<CallBase>(user);
        if (!value->getType()->isPointerTy())
          continue;
        if (auto *load = dyn_cast<LoadInst>(user)) {
          uses.isRead |= !readsOwnWrite(*load);
        } else if (auto *store = dyn_cast<StoreInst>(user)) {
          (store->getValueOperand() == value ? uses.escapes : uses.isWritten) =
              true;
        } else if (call && call->isArgOperand(&use) &&
                   !noteLibraryCall(*call, use.getOperandNo(), uses)) {
          Argument *next = queue[i].second < maxUseDepth
                               ? parameterFor(use, bodyOf)
                               : nullptr;
          uses.escapes |= !next && !isa<IntrinsicInst>(call);
          if (next && seen.insert(next).second)
            queue.emplace_back(next, queue[i].second + 1);
        }
      }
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

/// Whether a length, or a pointer to the end, limits accesses through another.
class BoundFinder {
public:
  explicit BoundFinder(BodyFinder bodyOf) : bodyOf(bodyOf) {}

  bool bounds(Argument &limit, Argument &pointer, unsigned depth) {
    if (depth > maxUseDepth || !seen.emplace(&limit, &pointer).second)
      return false;
    const Values pointers = derivedFrom(pointer);
    const Values own = derivedFrom(limit);
    Values limits = own;
    // A length may be passed by pointer.
    for (User *user : limit.users())
      if (isa<LoadInst>(user) && user->getType()->isIntegerTy())
        limits.set_union(derivedFrom(*user));
    // A capacity often bounds a count, which in turn bounds an index, so follow
    // one more comparison.
    for (Value *value : Values(limits))
      for (Use &use : value->uses())
        if (auto *test = dyn_cast<ICmpInst>(use.getUser());
            test && test->isRelational() && !own.contains(value))
          if (Value *other = test->getOperand(1 - use.getOperandNo());
              isa<Instruction>(other))
            limits.insert(other);
    for (Value *value : limits)
      for (Use &use : value->uses()) {
        User *user = use.getUser();
        const bool isEnd =
            limit.getType()->isPointerTy() && own.contains(value);
        if (auto *element = dyn_cast<GetElementPtrInst>(user);
            element && !isEnd && marksEnd(*element, pointers))
          return true;
        if (isa<ICmpInst>(user) || (isEnd && isa<BinaryOperator>(user))) {
          Value *other = user->getOperand(1 - use.getOperandNo());
          if (auto *widened = dyn_cast<CastInst>(other))
            other = widened->getOperand(0);
          if (isEnd ? pointers.contains(other)
                    : !isa<Constant>(other) &&
                          indexes(derivedFrom(*other), pointers))
            return true;
        }
        if (auto *call = dyn_cast<CallBase>(user);
            call && call->isArgOperand(&use) &&
            passedTogether(*call, use, pointers, depth))
          return true;
      }
    return false;
  }

private:
  bool passedTogether(CallBase &call, const Use &limit, const Values &pointers,
                      unsigned depth) {
    const StringRef name = plainName(call);
    const bool takesLength = name.starts_with("mem") ||
                             name.starts_with("strn") ||
                             name.ends_with("snprintf") ||
                             name.ends_with("write") || name.ends_with("read");
    return any_of(call.args(), [&](const Use &argument) {
      if (!pointers.contains(argument.get()))
        return false;
      Argument *nextLimit = parameterFor(limit, bodyOf);
      Argument *nextPointer = parameterFor(argument, bodyOf);
      if (!nextLimit || !nextPointer)
        return takesLength && limit->getType()->isIntegerTy(64);
      return bounds(*nextLimit, *nextPointer, depth + 1);
    });
  }

  BodyFinder bodyOf;
  std::set<std::pair<Argument *, Argument *>> seen;
};

void noteMasks(Argument &start, BodyFinder bodyOf, Uses &uses) {
  uses.isOnlyTested = true;
  Values values;
  values.insert(&start);
  constexpr std::size_t mostValues = 256;
  for (std::size_t i = 0; i < std::min(values.size(), mostValues); ++i)
    for (Use &use : values[i]->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      const auto *mask =
          user->getOpcode() == Instruction::And
              ? dyn_cast<ConstantInt>(user->getOperand(1 - use.getOperandNo()))
              : nullptr;
      // Code often clears the flags that it has dealt with.
      const bool keepsBits = isa<CastInst, PHINode>(user) ||
                             ((user->isBitwiseLogicOp() ||
                               user->getOpcode() == Instruction::Sub) &&
                              isa<ConstantInt>(user->getOperand(1)));
      Value *next =
          keepsBits ? static_cast<Value *>(user) : parameterFor(use, bodyOf);
      // A wide mask cuts a number down, and tests nothing.
      if (mask && mask->getBitWidth() <= 64 && mask->getValue().popcount() <= 2)
        uses.testedBits |= mask->getZExtValue();
      else if (next)
        values.insert(next);
      else
        uses.isOnlyTested = false;
    }
  uses.isOnlyTested &= values.size() <= mostValues;
}

} // namespace

StringRef plainName(const CallBase &call) {
  if (isa<MemIntrinsic>(call))
    return isa<MemSetInst>(call) ? "memset" : "memcpy";
  const Function *callee = call.getCalledFunction();
  StringRef name = callee ? callee->getName() : "";
  name.consume_front("__isoc99_");
  name.consume_front("__");
  name.consume_back("_chk");
  name.consume_back(".inline");
  return name;
}

Argument *parameterFor(const Use &argument, BodyFinder bodyOf) {
  const auto *call = dyn_cast<CallBase>(argument.getUser());
  if (!call || !call->isArgOperand(&argument))
    return nullptr;
  Function *callee = bodyOf(call->getCalledFunction());
  const unsigned position = argument.getOperandNo();
  return callee && position < callee->arg_size() &&
                 callee->getArg(position)->getType() == argument->getType()
             ? callee->getArg(position)
             : nullptr;
}

void findUses(std::vector<Parameter> &parameters,
              const std::vector<Argument *> &arguments, BodyFinder bodyOf) {
  for (auto [parameter, argument] : zip(parameters, arguments)) {
    const Type &type = *parameter.type;
    Uses &uses = parameter.uses;
    if (!argument)
      continue;
    if (type.kind == Type::Kind::Integer)
      noteMasks(*argument, bodyOf, uses);
    if (!type.element || !argument->getType()->isPointerTy() ||
        !(type.pointsToVoid() || type.element->isPlain() ||
          type.element->isPointer()))
      continue;
    noteAccesses(*argument, bodyOf, uses);
    if (!uses.escapes)
      uses.fixedBytes = findFixedBytes(*argument, bodyOf);
    for (std::size_t i = 0; i < parameters.size(); ++i)
      if ((parameters[i].type->kind == Type::Kind::Integer ||
           parameters[i].type->isPointer()) &&
          arguments[i] && arguments[i] != argument &&
          BoundFinder(bodyOf).bounds(*arguments[i], *argument, 0))
        uses.boundedBy.push_back(i);
  }
}

} // namespace invivo
