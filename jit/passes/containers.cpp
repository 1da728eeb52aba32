// Finds accesses between the size and the capacity of a standard container.
//
// Nothing is poisoned, since code without checks fills containers too. Each
// check reads the container as it is at that moment.
#include "jit/passes/hook_calls.h"
#include "jit/passes/passes.h"

#include "capture/collector/code/library_scope.h"
#include "capture/objects/source_path.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace invivo {
namespace {

using namespace llvm;

struct ContainerClass {
  StringLiteral mangled;
  ContainerKind container;
  std::uint64_t size;
};

constexpr std::array containerClasses = {
    ContainerClass{"St6vectorI", ContainerKind::Vector, 24},
    ContainerClass{"St3__16vectorI", ContainerKind::Vector, 24},
    ContainerClass{"St7__cxx1112basic_stringIc", ContainerKind::GnuString, 32},
    ContainerClass{"St3__112basic_stringIc", ContainerKind::LlvmString, 24},
    ContainerClass{"St5dequeI", ContainerKind::GnuDeque, 80},
    ContainerClass{"St3__15dequeI", ContainerKind::LlvmDeque, 48}};

struct MemberFunction {
  enum class Role : std::uint8_t { Element, Iterator, Change, Destructor };
  Role role;
  BoundsTraits traits;
  /// Of `this` among the arguments.
  unsigned position;
};

/// Whether it names a container with the usual allocator, and nothing within.
bool isPlainContainer(StringRef scope) {
  int depth = 0;
  bool hasUsualAllocator = false;
  for (std::size_t i = 0; i < scope.size(); ++i) {
    depth += scope[i] == '<' ? 1 : scope[i] == '>' ? -1 : 0;
    if (depth == 0 && scope[i] == '>' && i + 1 < scope.size())
      return false;
    if (const StringRef rest = scope.substr(i); depth == 1 && scope[i] == ',')
      hasUsualAllocator = rest.starts_with(", std::allocator<") ||
                          rest.starts_with(", std::__1::allocator<");
  }
  return hasUsualAllocator && !scope.split('<').second.starts_with("bool,");
}

std::optional<MemberFunction> classify(const Function &function) {
  StringRef mangled = function.getName();
  if (!mangled.consume_front("_ZN"))
    return std::nullopt;
  const bool isConstant = mangled.consume_front("K");
  const auto *kind = find_if(containerClasses, [&](const ContainerClass &one) {
    return mangled.starts_with(one.mangled);
  });
  const unsigned position = function.hasStructRetAttr() ? 1 : 0;
  const std::string whole = function.getName().str();
  ItaniumPartialDemangler parts;
  if (kind == containerClasses.end() || function.arg_size() <= position ||
      function.getParamDereferenceableBytes(position) != kind->size ||
      parts.partialDemangle(whole.c_str()))
    return std::nullopt;
  using Text = std::unique_ptr<char, decltype(&std::free)>;
  const Text scope(parts.getFunctionDeclContextName(nullptr, nullptr),
                   std::free);
  const Text base(parts.getFunctionBaseName(nullptr, nullptr), std::free);
  if (!scope || !base || !isPlainContainer(scope.get()) || *base == '_')
    return std::nullopt;
  using Role = MemberFunction::Role;
  const StringRef name = base.get();
  const Role role =
      is_contained({"operator[]", "front", "back", "data", "c_str"}, name)
          ? Role::Element
      : name.ends_with("begin") ||
              (name.ends_with("end") && name != "append") || name == "at"
          ? Role::Iterator
      : name.starts_with("~") ? Role::Destructor
                              : Role::Change;
  if (isConstant && role == Role::Change)
    return std::nullopt;
  return MemberFunction{
      role,
      {.overrun = Overrun::Container,
       .container = kind->container,
       .size = static_cast<std::uint32_t>(
           role == Role::Element
               ? function.getAttributes().getRetDereferenceableBytes()
               : 0)},
      position};
}

/// A test for the commonest two. The hook decides.
Value *mayBePastEnd(IRBuilder<> &builder, ContainerKind kind, Value *container,
                    Value *end) {
  const auto member = [&](unsigned index) {
    LoadInst *word = builder.CreateLoad(
        builder.getPtrTy(), builder.CreateConstInBoundsGEP1_32(
                                builder.getPtrTy(), container, index));
    return builder.CreatePtrToInt(word, builder.getInt64Ty());
  };
  if (kind != ContainerKind::Vector && kind != ContainerKind::GnuString)
    return builder.getTrue();
  Value *limit = member(1);
  if (kind == ContainerKind::GnuString)
    limit = builder.CreateAdd(builder.CreateAdd(member(0), limit),
                              builder.getInt64(1));
  Value *isPast = builder.CreateICmpUGT(end, limit);
  cast<Instruction>(isPast)->setNoSanitizeMetadata();
  return isPast;
}

/// Those within the expression that has asked for the element.
void checkAccesses(Value &pointer, Value *container, BoundsTraits traits) {
  for (User *user : SmallVector<User *>(pointer.users())) {
    if (isa<GetElementPtrInst>(user)) {
      checkAccesses(*user, container, traits);
      continue;
    }
    auto *copy = dyn_cast<MemIntrinsic>(user);
    if (!copy && getLoadStorePointerOperand(user) != &pointer)
      continue;
    auto &access = *cast<Instruction>(user);
    IRBuilder<> builder(&access);
    Value *size =
        copy ? builder.CreateZExt(copy->getLength(), builder.getInt64Ty())
             : builder.getInt64(
                   access.getModule()->getDataLayout().getTypeStoreSize(
                       getLoadStoreType(user)));
    Value *address = builder.CreatePtrToInt(&pointer, builder.getInt64Ty());
    traits.isWrite =
        copy ? copy->getRawDest() == &pointer : isa<StoreInst>(user);
    markBounds(builder,
               mayBePastEnd(builder, traits.container, container,
                            builder.CreateAdd(address, size)),
               traits, address, size, container);
  }
}

/// So that the sandbox can check pointers and iterators too. The code of a
/// container builds its elements beyond its size.
void tellOfCall(CallBase &call, const MemberFunction &member, bool isUsers) {
  using Role = MemberFunction::Role;
  IRBuilder<> builder(&call);
  const std::array arguments = {wordOf(builder, member.traits),
                                call.getArgOperand(member.position)};
  const auto tell = [&](const char *hook) {
    callHook(builder, hook, builder.getVoidTy(), arguments);
  };
  if (member.role >= Role::Change) {
    tell(imports::beginChange);
    auto *invoke = dyn_cast<InvokeInst>(&call);
    BasicBlock *next = invoke ? invoke->getNormalDest() : nullptr;
    if (next && !next->getSinglePredecessor())
      return;
    builder.SetInsertPoint(next ? &*next->getFirstInsertionPt()
                                : call.getNextNode());
    tell(imports::endChange);
  }
  if (isUsers && member.role != Role::Destructor)
    tell(imports::watchContainer);
}

} // namespace

void checkContainers(Module &module, CodeOptions options) {
  DenseMap<const Value *, MemberFunction> members;
  for (const Function &function : module)
    if (const auto member = classify(function))
      members.try_emplace(&function, *member);
  if (members.empty())
    return;
  for (Function &function : module) {
    const DISubprogram *source = function.getSubprogram();
    const bool isUsers = source &&
                         function.hasFnAttribute(Attribute::SanitizeAddress) &&
                         !isStandardHeader(sourcePath(source->getFile()));
    SmallVector<CallBase *> calls;
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && !call->isMustTailCall() &&
          members.contains(call->getCalledFunction()))
        calls.push_back(call);
    for (CallBase *call : calls) {
      const MemberFunction &member = members.at(call->getCalledFunction());
      if (isUsers && member.role == MemberFunction::Role::Element)
        checkAccesses(*call, call->getArgOperand(member.position),
                      member.traits);
      if (!options.isOptimised())
        tellOfCall(*call, member, isUsers);
    }
  }
}

} // namespace invivo
