#include "jit/passes/member_names.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

namespace invivo {

using namespace llvm;

MemberNames::Name MemberNames::find(StructType &owner, unsigned position) {
  if (position + 1 == owner.getNumElements() || owner.isLiteral())
    return std::nullopt;
  if (!structs) {
    DebugInfoFinder finder;
    finder.processModule(module);
    structs.emplace();
    for (const DIType *type : finder.types())
      if (const auto *whole = dyn_cast<DICompositeType>(type);
          whole &&
          is_contained({dwarf::DW_TAG_structure_type, dwarf::DW_TAG_class_type},
                       whole->getTag()))
        structs->emplace(whole->getSizeInBits(), whole);
  }
  const DataLayout &layout = module.getDataLayout();
  const std::uint64_t offset =
      layout.getStructLayout(&owner)->getElementOffsetInBits(position);
  const std::uint64_t size =
      layout.getTypeAllocSizeInBits(owner.getElementType(position));
  // Such as "struct.space::Table.12". One with no name has its typedef's.
  const StringRef path = owner.getName().split('.').second.split('.').first;
  const StringRef own = path.substr(path.rfind(':') + 1);
  Name best;
  int bestLikeness = 0;
  for (const auto &[bits, whole] : make_range(
           structs->equal_range(layout.getTypeAllocSizeInBits(&owner)))) {
    const StringRef name = whole->getName().split('<').first;
    const int likeness = name == own ? 2 : name.empty() ? 1 : 0;
    const DIDerivedType *found = nullptr;
    bool isFollowed = false;
    for (const DINode *part : whole->getElements())
      if (const auto *member = dyn_cast<DIDerivedType>(part);
          member && member->getTag() == dwarf::DW_TAG_member &&
          !member->isStaticMember()) {
        if (member->getOffsetInBits() == offset &&
            member->getSizeInBits() == size)
          found = member;
        // A flexible array continues the one before it.
        isFollowed |=
            member->getOffsetInBits() > offset && member->getSizeInBits() > 0;
      }
    if (found && likeness > bestLikeness) {
      bestLikeness = likeness;
      best = isFollowed ? Name(found->getName()) : std::nullopt;
    }
  }
  return best;
}

std::optional<StringRef> MemberNames::ofInnerMember(StructType &owner,
                                                    unsigned position) {
  const auto [entry, isNew] = known.try_emplace({&owner, position});
  if (isNew)
    entry->second = find(owner, position);
  return entry->second;
}

} // namespace invivo
