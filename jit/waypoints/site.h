// What every kind of site does for a domain's hook.
#pragma once

#include "jit/code/compiled_file.h"
#include "jit/waypoints/marks.h"

namespace invivo {

/// One domain's keys in the function that is being marked.
struct GroupInProgress {
  CompiledFile::KeyGroup keys;
  /// The count of the file's keys before these.
  std::uint64_t first = 0;
};

template <class Interface> class SiteOf : public Interface {
public:
  using Key = waypoints::Key;
  using Operand = waypoints::Operand;

  SiteOf(GroupInProgress &group, llvm::Instruction *before, std::uint32_t line)
      : group(group), marks(before), ownLine(line) {}

  std::string_view file() const override { return group.keys.file; }
  std::string_view function() const override { return group.keys.linkageName; }
  std::uint32_t line() const override { return ownLine; }

  Key key() override { return {ownKey ? ownKey : (ownKey = newKey())}; }

  Key numberedKey(Operand number) override {
    return {findNumbered(valueOf(number),
                         llvm::Constant::getNullValue(marks.getPtrTy()))};
  }

  Key variable(unsigned index) override {
    return {addressInState(offsetof(WaypointState::Own, variables) +
                           index % waypoints::variableCount *
                               sizeof(waypoints::Word))};
  }

  Operand get(Key key) override { return operandOf(marks.get(addressOf(key))); }

  void update(waypoints::Update how, Key key, Operand value) override {
    marks.update(how, addressOf(key), valueOf(value));
  }

  Operand apply(waypoints::Operation operation, Operand first,
                Operand second) override {
    using enum waypoints::Operation;
    using llvm::Instruction;
    llvm::Value *left = valueOf(first);
    llvm::Value *right = valueOf(second);
    if (operation == Less || operation == Equal)
      return operandOf(operation == Less ? marks.CreateICmpULT(left, right)
                                         : marks.CreateICmpEQ(left, right));
    constexpr std::array codes = {
        Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::And,
        Instruction::Or,  Instruction::Xor, Instruction::LShr};
    return operandOf(marks.CreateBinOp(
        codes.at(static_cast<std::size_t>(operation)), left,
        operation == ShiftRight ? marks.CreateAnd(right, 63) : right));
  }

  llvm::Value *findNumbered(llvm::Value *number, llvm::Value *declaration) {
    return marks.callQuietly(imports::numberedKey, marks.getPtrTy(),
                             {marks.getInt64(group.keys.domain), number,
                              addressOf(key()), declaration});
  }

protected:
  ~SiteOf() = default;

  llvm::Value *newKey() {
    const std::uint64_t index = group.first + group.keys.lines.size();
    group.keys.lines.push_back(ownLine);
    return marks.addressIn(keysSymbol, index * sizeof(waypoints::Word));
  }

  llvm::Value *addressInState(std::size_t offset) {
    return marks.addressIn(imports::waypointState,
                           offsetof(WaypointState, domains) +
                               group.keys.domain * sizeof(WaypointState::Own) +
                               offset);
  }

  static llvm::Value *addressOf(Key key) {
    return static_cast<llvm::Value *>(key.handle);
  }

  llvm::Value *valueOf(Operand operand) {
    return operand.handle ? static_cast<llvm::Value *>(operand.handle)
                          : marks.getInt64(operand.constant);
  }

  Operand operandOf(llvm::Value *value) {
    llvm::Type *type = value->getType();
    if (type->isFloatTy() || type->isDoubleTy())
      value = marks.CreateBitCast(
          value, marks.getIntNTy(type->getPrimitiveSizeInBits()));
    Operand operand;
    if (type->isPointerTy())
      operand.handle = marks.CreatePtrToInt(value, marks.getInt64Ty());
    else if (value->getType()->isIntegerTy())
      operand.handle = marks.CreateZExtOrTrunc(value, marks.getInt64Ty());
    return operand;
  }

  /// To where a call has returned.
  void moveAfter(llvm::CallBase &call) {
    if (std::exchange(hasMoved, true))
      return;
    llvm::Instruction *next = call.getNextNode();
    if (auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(&call)) {
      llvm::BasicBlock *rest = invoke->getNormalDest();
      auto *between =
          llvm::BasicBlock::Create(call.getContext(), "", call.getFunction());
      rest->replacePhiUsesWith(call.getParent(), between);
      invoke->setNormalDest(between);
      next = llvm::BranchInst::Create(rest, between);
    }
    marks.SetInsertPoint(next);
    marks.SetCurrentDebugLocation(call.getDebugLoc());
  }

  GroupInProgress &group;
  Marks marks;
  bool hasMoved = false;

private:
  std::uint32_t ownLine;
  llvm::Value *ownKey = nullptr;
};

} // namespace invivo
