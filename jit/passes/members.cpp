// Checks that an index or a copy stays within an array that is a member of a
// struct. Only Clang's own IR shows which member an address is of.
#include "capture/objects/file_table.h"
#include "jit/passes/hook_calls.h"
#include "jit/passes/member_names.h"
#include "jit/passes/passes.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace invivo {
namespace {

using namespace llvm;

/// An address, as a member and the steps within it.
struct MemberPath {
  StructType *owner = nullptr;
  unsigned position = 0;
  /// From the outermost.
  SmallVector<GEPOperator *, 2> steps;
  /// The address of the struct, if it was computed.
  Value *start = nullptr;

  Type *type() const { return owner->getElementType(position); }

  /// Clang folds the addresses of a global's members into constants. Then only
  /// an index tells one from what ends before it, or begins with it.
  bool isAmbiguous() const {
    return !start && (steps.empty() ||
                      !steps.front()->getSourceElementType()->isArrayTy());
  }
};

Type *elementOf(Type *type) {
  while (type->isArrayTy())
    type = type->getArrayElementType();
  return type;
}

bool findInGlobal(Value *pointer, const DataLayout &layout, MemberPath &path) {
  APInt distance(64, 0);
  const auto *global = dyn_cast<GlobalVariable>(
      pointer->stripAndAccumulateConstantOffsets(layout, distance, true));
  if (!global)
    return false;
  std::uint64_t offset = distance.getZExtValue();
  for (Type *type = global->getValueType();;) {
    auto *owner = dyn_cast<StructType>(type);
    if (!owner || owner->isLiteral() || !owner->isSized() ||
        owner->getName().starts_with("union.") ||
        offset >= layout.getTypeAllocSize(owner))
      return offset == 0 && path.owner &&
             (path.position > 0 || !path.isAmbiguous());
    const StructLayout &members = *layout.getStructLayout(owner);
    path.owner = owner;
    path.position = members.getElementContainingOffset(offset);
    offset -= members.getElementOffset(path.position);
    type = path.type();
  }
}

std::optional<MemberPath> findMember(Value *pointer, const DataLayout &layout) {
  MemberPath path;
  for (;;) {
    if (isa<Constant>(pointer))
      return findInGlobal(pointer, layout, path) ? std::optional(path)
                                                 : std::nullopt;
    auto *step = dyn_cast<GEPOperator>(pointer);
    if (!step)
      return std::nullopt;
    pointer = step->getPointerOperand();
    if (auto *owner = dyn_cast<StructType>(step->getSourceElementType());
        owner && step->getNumIndices() == 2 &&
        isa<ConstantInt>(step->getOperand(2))) {
      path.owner = owner;
      path.position = cast<ConstantInt>(step->getOperand(2))->getZExtValue();
      path.start = pointer;
      return path;
    }
    path.steps.insert(path.steps.begin(), step);
  }
}

/// False where a cast or container_of leads away from the array's own type.
bool keepsToArray(const MemberPath &path) {
  return path.type()->isArrayTy() && path.type()->getArrayNumElements() > 0 &&
         all_of(path.steps, [&](const GEPOperator *step) {
           const auto *first = dyn_cast<ConstantInt>(step->getOperand(1));
           return elementOf(step->getSourceElementType()) ==
                      elementOf(path.type()) &&
                  !(first && first->isNegative());
         });
}

/// Whether it is reached through a member that is a union.
bool isWithinUnion(const MemberPath &path, const DataLayout &layout) {
  const auto outer = path.start ? findMember(path.start, layout) : std::nullopt;
  if (!outer)
    return path.owner->getName().starts_with("union.");
  const auto *holder = dyn_cast<StructType>(elementOf(outer->type()));
  return (holder && holder->hasName() &&
          holder->getName().starts_with("union.")) ||
         isWithinUnion(*outer, layout);
}

/// It comes of sizeof and offsetof alone, as one that is meant to span several
/// members does. `holder` is the variable that points to the struct.
bool isFixed(const Value *size, const Value *holder, unsigned depth = 0) {
  constexpr unsigned deepest = 8;
  const auto isPartFixed = [&](const Value *part) {
    return depth < deepest && isFixed(part, holder, depth + 1);
  };
  if (const auto *address = dyn_cast<PtrToIntInst>(size)) {
    const Value *pointer = address->getPointerOperand();
    const auto *step = dyn_cast<GEPOperator>(pointer);
    return step ? step->hasAllConstantIndices()
                : getLoadStorePointerOperand(pointer) == holder;
  }
  if (isa<CastInst, BinaryOperator>(size))
    return all_of(cast<User>(size)->operands(), isPartFixed);
  if (const auto *home =
          dyn_cast_or_null<AllocaInst>(getLoadStorePointerOperand(size)))
    return all_of(home->users(), [&](const User *user) {
      const auto *store = dyn_cast<StoreInst>(user);
      return store ? isPartFixed(store->getValueOperand())
                   : isa<LoadInst>(user) ||
                         cast<Instruction>(user)->isLifetimeStartOrEnd();
    });
  return isa<Constant>(size);
}

/// How much a function of the C library writes to its buffer.
enum class Written : std::uint8_t {
  ThirdArgument,
  Result,
  Items,
  Printed,
  PrintedWithin,
  String
};

struct Writer {
  StringLiteral name;
  Written written;
  unsigned buffer = 0;
};

constexpr std::array writers = {
    Writer{"memcpy", Written::ThirdArgument},
    Writer{"memmove", Written::ThirdArgument},
    Writer{"mempcpy", Written::ThirdArgument},
    Writer{"memset", Written::ThirdArgument},
    Writer{"strncpy", Written::ThirdArgument},
    Writer{"read", Written::Result, 1},
    Writer{"pread", Written::Result, 1},
    Writer{"fread", Written::Items},
    Writer{"sprintf", Written::Printed},
    Writer{"vsprintf", Written::Printed},
    Writer{"snprintf", Written::PrintedWithin},
    Writer{"vsnprintf", Written::PrintedWithin},
    Writer{"strcpy", Written::String},
    Writer{"stpcpy", Written::String},
    Writer{"strcat", Written::String},
    Writer{"strncat", Written::String},
};

const Writer *writerOf(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee || call.isMustTailCall())
    return nullptr;
  StringRef name = callee->getName();
  // Intrinsics, and the C library's fortified wrappers.
  if (!name.consume_front("llvm.") && !name.ends_with(".inline") &&
      !callee->isDeclarationForLinker())
    return nullptr;
  const auto *found = find_if(writers, [&](const Writer &writer) {
    return writer.name == name.split('.').first;
  });
  if (found == writers.end())
    return nullptr;
  // A program may have another function of that name.
  const Written written = found->written;
  const unsigned sizeAt = written == Written::ThirdArgument ? 2 : 1;
  const bool hasSize = written == Written::ThirdArgument ||
                       written == Written::Items ||
                       written == Written::PrintedWithin;
  return call.arg_size() > sizeAt &&
                 (!hasSize ||
                  call.getArgOperand(sizeAt)->getType()->isIntegerTy()) &&
                 (written == Written::ThirdArgument ||
                  written == Written::String || call.getType()->isIntegerTy())
             ? found
             : nullptr;
}

class MemberChecker {
public:
  explicit MemberChecker(Module &module)
      : layout(module.getDataLayout()), names(module),
        builder(module.getContext()) {}

  void check(Instruction &instruction) {
    if (Value *pointer = getLoadStorePointerOperand(&instruction))
      checkIndexes(instruction, pointer, getLoadStoreType(&instruction),
                   isa<StoreInst>(instruction));
    else if (auto *call = dyn_cast<CallInst>(&instruction))
      if (const Writer *writer = writerOf(*call)) {
        checkCopy(*call, *writer, writer->buffer, true);
        if (writer->name == "memcpy" || writer->name == "memmove")
          checkCopy(*call, *writer, 1, false);
      }
  }

private:
  /// Nothing for one that is not checked.
  std::optional<StringRef> nameOf(const MemberPath &path) {
    return keepsToArray(path) && !isWithinUnion(path, layout)
               ? names.ofInnerMember(*path.owner, path.position)
               : std::nullopt;
  }

  Value *offsetOf(const MemberPath &path) {
    Value *offset = builder.getInt64(0);
    for (GEPOperator *step : path.steps)
      offset = builder.CreateAdd(emitGEPOffset(&builder, layout, step, true),
                                 offset);
    return offset;
  }

  void mark(Value *isOutside, Overrun overrun, bool isWrite,
            const MemberPath &path, Value *offset, Value *size,
            StringRef name) {
    const std::uint64_t limit = layout.getTypeAllocSize(path.type());
    if (path.isAmbiguous())
      isOutside = builder.CreateAnd(isOutside, builder.CreateIsNotNeg(offset));
    if (isOutside != builder.getFalse() && limit <= UINT32_MAX)
      markBounds(builder, isOutside,
                 {.overrun = overrun,
                  .isWrite = isWrite,
                  .size = static_cast<std::uint32_t>(limit)},
                 offset, size, hookText(builder, name));
  }

  /// `type` is what the pointer is used as; null for any struct.
  void checkIndexes(Instruction &access, Value *pointer, Type *type,
                    bool isWrite) {
    const auto path = findMember(pointer, layout);
    if (!path)
      return;
    Type *element = elementOf(path->type());
    // A struct's first member needs no step of its own.
    if (!path->steps.empty() &&
        (element == type ||
         (element->isStructTy() && !isa_and_nonnull<StructType>(type))) &&
        !staysWithin(*path))
      if (const auto name = nameOf(*path)) {
        builder.SetInsertPoint(&access);
        Value *offset = offsetOf(*path);
        mark(builder.CreateICmpUGE(
                 offset,
                 builder.getInt64(layout.getTypeAllocSize(path->type()))),
             Overrun::Index, isWrite, *path, offset,
             builder.getInt64(layout.getTypeAllocSize(element)), *name);
      }
    if (path->start)
      checkIndexes(access, path->start, path->owner, isWrite);
  }

  bool staysWithin(const MemberPath &path) const {
    APInt offset(64, 0);
    return all_of(path.steps,
                  [&](const GEPOperator *step) {
                    return step->accumulateConstantOffset(layout, offset);
                  }) &&
           offset.ult(layout.getTypeAllocSize(path.type()));
  }

  Value *sizeOf(CallInst &call, const Writer &writer) {
    Type *word = builder.getInt64Ty();
    const auto argument = [&](unsigned index) {
      return builder.CreateZExt(call.getArgOperand(index), word);
    };
    if (writer.written == Written::ThirdArgument)
      return argument(2);
    builder.SetInsertPoint(call.getNextNode());
    builder.SetCurrentDebugLocation(call.getDebugLoc());
    if (writer.written == Written::String)
      return builder.CreateAdd(
          callHook(builder, "strlen", word, call.getArgOperand(0)),
          builder.getInt64(1));
    Value *result = builder.CreateSExt(&call, word);
    if (writer.written == Written::Items)
      return builder.CreateMul(result, argument(1));
    if (writer.written != Written::Result)
      result = builder.CreateAdd(result, builder.getInt64(1));
    result = builder.CreateBinaryIntrinsic(Intrinsic::smax, result,
                                           builder.getInt64(0));
    return writer.written == Written::PrintedWithin
               ? builder.CreateBinaryIntrinsic(Intrinsic::umin, result,
                                               argument(1))
               : result;
  }

  /// Whether it is written so as to cover several members.
  bool spansOnPurpose(const CallInst &call, const Writer &writer,
                      const MemberPath &path) const {
    const Written written = writer.written;
    const Value *holder =
        path.start ? getLoadStorePointerOperand(path.start) : nullptr;
    if (written > Written::Items ||
        !all_of(path.steps, std::mem_fn(&GEPOperator::hasAllConstantIndices)) ||
        !isFixed(call.getArgOperand(2), holder) ||
        (written == Written::Items && !isFixed(call.getArgOperand(1), holder)))
      return false;
    const auto *size = dyn_cast<ConstantInt>(call.getArgOperand(2));
    if (!size || written != Written::ThirdArgument ||
        !all_of(path.steps, std::mem_fn(&GEPOperator::hasAllZeroIndices)))
      return true;
    // A constant that ends within a member is a mistake.
    const StructLayout &members = *layout.getStructLayout(path.owner);
    const std::uint64_t end =
        members.getElementOffset(path.position) + size->getZExtValue();
    if (end >= members.getSizeInBytes())
      return true;
    const unsigned last = members.getElementContainingOffset(end);
    const std::uint64_t within = end - members.getElementOffset(last);
    Type *type = path.owner->getElementType(last);
    return within == 0 || type->isStructTy() ||
           within >= layout.getTypeAllocSize(type);
  }

  void checkCopy(CallInst &call, const Writer &writer, unsigned index,
                 bool isWrite) {
    Value *pointer = call.getArgOperand(index);
    const auto path = findMember(pointer, layout);
    if (!path)
      return;
    // The assignment of an element that is a struct.
    if (const auto *copy = dyn_cast<MemIntrinsic>(&call);
        copy && isa<ConstantInt>(copy->getLength()))
      checkIndexes(call, pointer, nullptr, isWrite);
    const auto name =
        spansOnPurpose(call, writer, *path) ? std::nullopt : nameOf(*path);
    if (!name || (elementOf(path->type())->isStructTy() &&
                  writer.written == Written::ThirdArgument &&
                  isa<ConstantInt>(call.getArgOperand(2))))
      return;
    builder.SetInsertPoint(&call);
    Value *offset = offsetOf(*path);
    Value *size = sizeOf(call, writer);
    Value *room = builder.CreateBinaryIntrinsic(
        Intrinsic::usub_sat,
        builder.getInt64(layout.getTypeAllocSize(path->type())), offset);
    mark(builder.CreateICmpUGT(size, room), Overrun::Copy, isWrite, *path,
         offset, size, *name);
  }

  const DataLayout &layout;
  MemberNames names;
  IRBuilder<> builder;
};

} // namespace

void checkMembers(Module &module) {
  MemberChecker checker(module);
  for (Function &function : module)
    if (!function.hasFnAttribute(unsanitizedAttribute) &&
        !function.hasFnAttribute(meantUndefinedAttribute))
      for (Instruction *instruction : SmallVector<Instruction *>(
               make_pointer_range(instructions(function))))
        checker.check(*instruction);
}

} // namespace invivo
