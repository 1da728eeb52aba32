#include "tools/engine/new_code/records.h"

#include <fmt/format.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include <algorithm>

namespace invivo::new_code {

using namespace llvm;

bool Record::staysValidIn(const Record &newer) const {
  const auto hasStayed = [&](const Member &member) {
    const auto same =
        std::ranges::find(newer.members, member.name, &Member::name);
    return member.name.empty() || same == newer.members.end() ||
           std::ranges::count(newer.members, member) > 0;
  };
  // A member may be renamed, and an enumerator added.
  const auto placeOf = [](const Member &member) {
    return std::tie(member.place, member.kind);
  };
  return size == newer.size && std::ranges::all_of(members, hasStayed) &&
         (isEnumeration ||
          std::ranges::equal(members, newer.members, {}, placeOf, placeOf));
}

const std::string &RecordReader::keyOf(const DICompositeType &type,
                                       const std::string &owner) {
  const auto [entry, isNew] = known.try_emplace(&type);
  if (!isNew)
    return entry->second;
  std::string name = type.getName().empty() ? owner : type.getName().str();
  for (const DIScope *scope = type.getScope();
       scope && !isa<DIFile, DICompileUnit>(scope); scope = scope->getScope())
    if (!scope->getName().empty())
      name.insert(0, scope->getName().str() + "::");
  entry->second =
      type.getIdentifier().empty() ? name : type.getIdentifier().str();
  if (!type.isForwardDecl())
    pending.push_back({&type, entry->second, std::move(name)});
  return entry->second;
}

std::string RecordReader::read(const DIType *type, std::string owner,
                               std::set<std::string> &keys) {
  std::string kind;
  bool isBehindPointer = false;
  while (type) {
    const unsigned tag = type->getTag();
    if (const auto *derived = dyn_cast<DIDerivedType>(type)) {
      if (tag == dwarf::DW_TAG_typedef)
        owner = type->getName();
      if (tag == dwarf::DW_TAG_pointer_type ||
          tag == dwarf::DW_TAG_reference_type ||
          tag == dwarf::DW_TAG_rvalue_reference_type)
        kind += std::exchange(isBehindPointer, true) ? "" : "*";
      type = derived->getBaseType();
      continue;
    }
    const auto *composite = dyn_cast<DICompositeType>(type);
    if (composite && tag == dwarf::DW_TAG_array_type) {
      if (!isBehindPointer)
        kind += fmt::format("[{}]", type->getSizeInBits());
      type = composite->getBaseType();
      continue;
    }
    if (composite)
      keys.insert(keyOf(*composite, owner));
    const auto *basic = dyn_cast<DIBasicType>(type);
    // Any memory may be seen as bytes.
    if (!isBehindPointer || (basic && type->getSizeInBits() > 8))
      kind += fmt::format(
          "{}{}",
          basic && basic->getEncoding() == dwarf::DW_ATE_float ? "float" : "",
          type->getSizeInBits());
    break;
  }
  return kind;
}

Record RecordReader::describe(const Pending &record) {
  const DICompositeType &type = *record.type;
  Record result{record.name, type.getSizeInBits() / 8,
                type.getTag() == dwarf::DW_TAG_enumeration_type};
  for (const DINode *element : type.getElements()) {
    if (const auto *value = dyn_cast<DIEnumerator>(element))
      result.members.push_back(
          {value->getName().str(), value->getValue().getLimitedValue()});
    if (const auto *method = dyn_cast<DISubprogram>(element);
        method && method->getVirtuality() != dwarf::DW_VIRTUALITY_none)
      result.members.push_back(
          {method->getName().str(), method->getVirtualIndex(), "virtual"});
    const auto *member = dyn_cast<DIDerivedType>(element);
    if (!member || member->isStaticMember() ||
        (member->getTag() != dwarf::DW_TAG_member &&
         member->getTag() != dwarf::DW_TAG_inheritance))
      continue;
    const std::string name = member->getName().str();
    const std::string owner = fmt::format(
        "{}.{}", record.name,
        name.empty() ? std::to_string(result.members.size()) : name);
    std::string kind = read(member->getBaseType(), owner, result.leadsTo);
    if (member->isBitField())
      kind += fmt::format(":{}", member->getSizeInBits());
    result.members.push_back({name, member->getOffsetInBits(), kind});
  }
  // A container's own members often point to bytes or to untyped nodes.
  for (const DITemplateParameter *parameter : type.getTemplateParams())
    read(parameter->getType(), record.name + "<>", result.leadsTo);
  // Overriding a base's function in another class takes no new slot there.
  if (type.getVTableHolder() != &type)
    std::erase_if(result.members, [](const Record::Member &member) {
      return member.kind == "virtual";
    });
  return result;
}

Records RecordReader::finish() && {
  Records records;
  while (!pending.empty()) {
    const Pending next = std::move(pending.back());
    pending.pop_back();
    records.emplace(next.key, describe(next));
  }
  return records;
}

} // namespace invivo::new_code
