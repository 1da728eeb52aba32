#include "capture/pass/row_groups.h"

#include "capture/objects/file_table.h"
#include "capture/objects/padding.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

using namespace llvm;

/// Goes by the subject, or by null for the group that is always kept.
using GroupKey = GlobalValue *;

struct Group {
  SmallVector<std::uint32_t, 1> rows;
  SmallVector<GroupKey> links;
  GlobalVariable *variable = nullptr;
};

/// Keeping such a variable can cost its bytes, but never a link. A named
/// section's length is the program's business.
GroupKey keyOf(GlobalValue *value) {
  const auto *variable = dyn_cast<GlobalVariable>(value);
  return variable && !variable->isDeclarationForLinker() &&
                 !variable->hasSection() &&
                 !variable->getInitializer()->needsRelocation()
             ? nullptr
             : value;
}

/// A relocation that changes no byte.
void referFromCode(Function &function, GlobalVariable &group) {
  BasicBlock &entry = function.getEntryBlock();
  IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  auto *type = FunctionType::get(builder.getVoidTy(), group.getType(), false);
  builder
      .CreateCall(
          InlineAsm::get(type, ".reloc ., R_X86_64_NONE, ${0:p}", "^Ws", true),
          &group)
      ->setDoesNotThrow();
}

class Emitter {
public:
  Emitter(ArrayRef<RowSubject> subjects, GlobalVariable &slots, bool isAssembly)
      : subjects(subjects), slots(slots), isAssembly(isAssembly),
        builder(slots.getContext()),
        rowType(StructType::get(builder.getInt32Ty(), builder.getInt32Ty(),
                                builder.getPtrTy(), builder.getPtrTy())) {}

  GlobalVariable *emit(const References &references) {
    planGroups(references);
    for (auto &[key, group] : groups)
      declare(group);
    for (auto &[key, group] : groups) {
      define(group);
      if (auto *function = dyn_cast_or_null<Function>(key);
          function && !function->isDeclarationForLinker())
        referFromCode(*function, *group.variable);
    }
    // Its own file may never use it, but its padding has to be known.
    for (const RowSubject &subject : subjects)
      if (subject.isPadded && keyOf(subject.value))
        storeInPadding(*cast<GlobalVariable>(subject.value),
                       *groups[subject.value].variable);
    return groups[nullptr].variable;
  }

private:
  void planGroups(const References &references) {
    groups[nullptr] = {};
    for (const auto [row, subject] : enumerate(subjects))
      groups[keyOf(subject.value)].rows.push_back(row);
    for (const auto &[definition, targets] : references.from)
      if (keyOf(definition))
        copy_if(targets, std::back_inserter(groups[definition].links), keyOf);
  }

  /// The fields of RowGroup, then its rows, then its links.
  void declare(Group &group) {
    StructType *type = StructType::get(
        builder.getInt64Ty(), builder.getInt32Ty(), builder.getInt32Ty(),
        ArrayType::get(rowType, group.rows.size()),
        ArrayType::get(builder.getInt32Ty(), group.links.size()));
    group.variable = new GlobalVariable(*slots.getParent(), type, false,
                                        GlobalValue::PrivateLinkage, nullptr,
                                        "__invivo_rows");
    group.variable->setAlignment(Align(alignof(RowGroup)));
  }

  void define(const Group &group) {
    // Distances need no work from the loader.
    const auto distanceTo = [&](Constant *target) {
      const auto number = [&](Constant *address) {
        return ConstantExpr::getPtrToInt(address, builder.getInt64Ty());
      };
      return ConstantExpr::getTrunc(
          ConstantExpr::getSub(number(target), number(group.variable)),
          builder.getInt32Ty());
    };
    // GNU as cannot subtract from "name@PLT", but takes that by itself for a
    // distance from where it stands.
    const auto distanceToCall = [&](GlobalValue *callee, std::size_t index) {
      Constant *entry = DSOLocalEquivalent::get(callee);
      if (!isAssembly || callee->isDSOLocal())
        return distanceTo(entry);
      return ConstantExpr::getAdd(
          ConstantExpr::getPtrToInt(entry, builder.getInt32Ty()),
          builder.getInt32(sizeof(RowGroup) + index * sizeof(RowAddress) +
                           offsetof(RowAddress, callDistance)));
    };
    Constant *null = ConstantPointerNull::get(builder.getPtrTy());
    SmallVector<Constant *> rows;
    for (const std::uint32_t row : group.rows) {
      const auto &[value, chosen, own, isPadded] = subjects[row];
      rows.push_back(ConstantStruct::get(
          rowType, builder.getInt32(row),
          chosen ? builder.getInt32(0) : distanceToCall(value, rows.size()),
          chosen ? chosen : null, own ? own : null));
    }
    SmallVector<Constant *> links;
    for (const GroupKey key : group.links)
      links.push_back(distanceTo(groups.find(key)->second.variable));
    group.variable->setInitializer(ConstantStruct::getAnon(
        {builder.getInt64(rowGroupMark), distanceTo(&slots),
         builder.getInt32(rows.size()),
         ConstantArray::get(ArrayType::get(rowType, rows.size()), rows),
         ConstantArray::get(ArrayType::get(builder.getInt32Ty(), links.size()),
                            links)}));
  }

  ArrayRef<RowSubject> subjects;
  GlobalVariable &slots;
  bool isAssembly;
  IRBuilder<> builder;
  StructType *rowType;
  MapVector<GroupKey, Group> groups;
};

} // namespace

GlobalVariable *emitRowGroups(ArrayRef<RowSubject> subjects,
                              const References &references,
                              GlobalVariable &slots, bool isAssembly) {
  return Emitter(subjects, slots, isAssembly).emit(references);
}

} // namespace invivo
