#include "typesys/bitcode/debug_types.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace invivo {
namespace {

using namespace llvm::dwarf;
using llvm::cast;
using llvm::DICompositeType;
using llvm::DIDerivedType;
using llvm::DINode;
using llvm::DIType;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using Kind = Type::Kind;

/// As C libraries name their own, such as gboolean or doc_bool_t.
bool namesBool(llvm::StringRef name) {
  name.consume_back("_t");
  return name.ends_with_insensitive("bool") ||
         name.ends_with_insensitive("boolean");
}

/// Takes off typedefs and qualifiers, and notes them in `type`.
const DIType *peel(const DIType *declared, Type &type) {
  while (const auto *derived = dyn_cast_or_null<DIDerivedType>(declared)) {
    const unsigned tag = derived->getTag();
    if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
        tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type)
      break;
    type.isConst |= tag == DW_TAG_const_type;
    if (tag == DW_TAG_typedef)
      type.tag = derived->getName();
    type.isSize |= derived->getName().ends_with("size_t");
    // In C these are only other names for integers.
    if (llvm::is_contained({"wchar_t", "char16_t", "char32_t"},
                           derived->getName()))
      type.kind = Kind::Character;
    else if (namesBool(derived->getName()))
      type.kind = Kind::Bool;
    declared = derived->getBaseType();
  }
  return declared;
}

std::string spell(const DIType *type) {
  if (!type)
    return "void";
  if (!type->getName().empty())
    return type->getName().str();
  if (type->getTag() == DW_TAG_array_type)
    return spell(cast<DICompositeType>(type)->getBaseType()) + "[]";
  const auto *derived = dyn_cast<DIDerivedType>(type);
  if (!derived)
    return llvm::isa<llvm::DISubroutineType>(type) ? "function" : "(anonymous)";
  std::string base = spell(derived->getBaseType());
  const bool afterStar = base.ends_with('*');
  switch (derived->getTag()) {
  case DW_TAG_pointer_type:
    return base + (afterStar ? "*" : " *");
  case DW_TAG_reference_type:
    return base + " &";
  case DW_TAG_rvalue_reference_type:
    return base + " &&";
  case DW_TAG_const_type:
    return afterStar ? base : "const " + base;
  default:
    return base;
  }
}

/// For a class, as the demangler spells it.
std::string tagOf(const DIType *declared) {
  Type peeled;
  const DIType *bare = peel(declared, peeled);
  if (!bare)
    return peeled.tag;
  if (const auto *function = dyn_cast<llvm::DISubroutineType>(bare)) {
    std::string tag;
    for (const DIType *part : function->getTypeArray())
      tag += tagOf(part) + (tag.empty() ? '(' : ',');
    return tag + ')';
  }
  if (const auto *derived = dyn_cast<DIDerivedType>(bare))
    return tagOf(derived->getBaseType()) + '*';
  std::string tag =
      bare->getName().empty() ? peeled.tag : bare->getName().str();
  for (const llvm::DIScope *scope = bare->getScope();
       !tag.empty() && llvm::isa_and_present<llvm::DINamespace, DIType>(scope);
       scope = scope->getScope())
    tag.insert(0, (scope->getName().empty() ? "(anonymous namespace)"
                                            : scope->getName().str()) +
                      "::");
  return tag;
}

void leaveOpaque(Type &type, const char *limitation) {
  type.kind = Kind::Opaque;
  type.limitation = limitation;
}

void fillBasic(const llvm::DIBasicType &basic, Type &type) {
  const unsigned encoding = basic.getEncoding();
  type.isSigned =
      basic.getSignedness() == llvm::DIBasicType::Signedness::Signed;
  if (type.size > 8 || (encoding == DW_ATE_float && type.size < 4))
    leaveOpaque(type, "a number of an unusual width");
  else if (encoding == DW_ATE_float)
    type.kind = Kind::Float;
  else if (encoding == DW_ATE_boolean || type.kind == Kind::Bool)
    type.kind = Kind::Bool;
  else if (type.kind == Kind::Character || encoding == DW_ATE_UTF ||
           type.bareName == "char" || type.bareName == "wchar_t")
    type.kind = Kind::Character;
  else if (basic.getSignedness())
    type.kind = Kind::Integer;
  else
    leaveOpaque(type, "a complex number");
}

void fillEnum(const DICompositeType &composite, Type &type) {
  if (type.size == 0 || type.size > 8)
    return leaveOpaque(type, "an incomplete type");
  Type base;
  if (const auto *basic = dyn_cast_or_null<llvm::DIBasicType>(
          peel(composite.getBaseType(), base)))
    fillBasic(*basic, base);
  type.isSigned = base.isSigned;
  const NumberFormat format{static_cast<std::uint8_t>(8 * type.size),
                            type.isSigned};
  for (const DINode *node : composite.getElements())
    if (const auto *enumerator = dyn_cast<llvm::DIEnumerator>(node))
      type.enumerators.push_back(
          {enumerator->getName().str(),
           format.numberOf(enumerator->getValue().getZExtValue())});
  // As std::byte is.
  type.kind = type.enumerators.empty() ? Kind::Integer : Kind::Enum;
}

std::uint64_t countOf(const DINode *dimension) {
  const auto *range = dyn_cast<llvm::DISubrange>(dimension);
  const auto *count =
      range ? llvm::dyn_cast_if_present<llvm::ConstantInt *>(range->getCount())
            : nullptr;
  return count && !count->isNegative() ? count->getZExtValue() : 0;
}

bool isInNamespace(const DIType &type, llvm::StringRef name) {
  return type.getScope() && type.getScope()->getName() == name;
}

} // namespace

const Type *TypeTable::reserve(const DIType *type) {
  const auto [entry, isNew] = known.try_emplace(type);
  if (isNew) {
    entry->second = &types->emplace_back();
    unfilled.push_back(type);
  }
  return entry->second;
}

const Type *TypeTable::typeOf(const DIType *type) {
  const Type *result = reserve(type);
  while (!unfilled.empty()) {
    const DIType *next = unfilled.back();
    unfilled.pop_back();
    fill(next, *known[next]);
  }
  return result;
}

/// By the two libraries' ABIs, since a declaration has no members to go by.
bool TypeTable::fillContainer(const DIType &bare, Type &type) {
  const auto parameters = cast<DICompositeType>(bare).getTemplateParams();
  const bool isOfLibcxx = isInNamespace(bare, "__1");
  const llvm::StringRef name = bare.getName();
  const auto is = [&](llvm::StringRef scope, llvm::StringRef start) {
    return (isOfLibcxx || isInNamespace(bare, scope)) &&
           name.starts_with(start);
  };
  const bool usesNew = name.contains(", std::allocator<") ||
                       name.contains(", std::__1::allocator<");
  const bool isString = is("__cxx11", "basic_string<char, std::") && usesNew;
  const bool isVector =
      is("std", "vector<") && !is("std", "vector<bool") && usesNew;
  const bool isStringView = is("std", "basic_string_view<");
  if (isString) {
    type.element = add({Kind::Character, "char", "char", "", 1, true});
  } else if ((isVector || isStringView || is("std", "span<")) &&
             !parameters.empty()) {
    type.element = reserve(parameters[0]->getType());
  } else {
    return false;
  }
  const Type *pointer =
      add({.kind = Kind::Pointer, .size = 8, .element = type.element});
  const Type *count = add({.kind = Kind::Integer, .size = 8, .isSize = true});
  type.kind = isString ? Kind::String : isVector ? Kind::Vector : Kind::View;
  type.isOfLibcxx = isOfLibcxx;
  if (isString && isOfLibcxx)
    type.members = {{.name = "data",
                     .type = pointer,
                     .bitOffset = 128,
                     .stringPart = StringPart::Data},
                    {.name = "size",
                     .type = count,
                     .bitOffset = 64,
                     .stringPart = StringPart::Size},
                    {.name = "capacity",
                     .type = count,
                     .stringPart = StringPart::Capacity}};
  else if (isString)
    type.members = {
        {"data", pointer}, {"size", count, 64}, {"capacity", count, 128}};
  else if (isVector)
    type.members = {
        {"data", pointer}, {"end", pointer, 64}, {"limit", pointer, 128}};
  else if (isStringView && !isOfLibcxx)
    type.members = {{"data", pointer, 64}, {"size", count}};
  else if (isStringView || type.size == 16)
    type.members = {{"data", pointer}, {"size", count, 64}};
  else
    type.members = {{"data", pointer}};
  if (type.members.size() == 1)
    type.count =
        llvm::mdconst::extract<llvm::ConstantInt>(
            cast<llvm::DITemplateValueParameter>(parameters[1])->getValue())
            ->getZExtValue();
  return true;
}

void TypeTable::fillStruct(const DIType &bare, Type &type) {
  if (fillContainer(bare, type))
    return;
  if (bare.isForwardDecl())
    return leaveOpaque(type, "an incomplete type");
  type.kind = Kind::Struct;
  for (const DINode *node : cast<DICompositeType>(bare).getElements()) {
    const auto *member = dyn_cast<DIDerivedType>(node);
    if (!member || member->isStaticMember() || member->isVirtual() ||
        (member->getTag() != DW_TAG_member &&
         member->getTag() != DW_TAG_inheritance))
      continue;
    // Only an access other than the default is recorded.
    const bool isPublic =
        member->isPublic() || (bare.getTag() != DW_TAG_class_type &&
                               !member->isPrivate() && !member->isProtected());
    type.members.push_back(
        {member->getName().str(), reserve(member->getBaseType()),
         member->getOffsetInBits(),
         member->isBitField() ? static_cast<unsigned>(member->getSizeInBits())
                              : 0,
         isPublic && !member->isArtificial(),
         member->getTag() == DW_TAG_inheritance});
  }
}

void TypeTable::fill(const DIType *declared, Type &type) {
  type.name = spell(declared);
  const DIType *bare = peel(declared, type);
  if (!bare)
    return;
  type.bareName = bare->getName();
  type.size = bare->getSizeInBits() / 8;
  if (llvm::is_contained({DW_TAG_structure_type, DW_TAG_class_type,
                          DW_TAG_union_type, DW_TAG_subroutine_type},
                         bare->getTag()))
    type.tag = tagOf(declared);
  else if (bare->getTag() != DW_TAG_pointer_type ||
           cast<DIDerivedType>(bare)->getBaseType())
    type.tag.clear();
  switch (bare->getTag()) {
  case DW_TAG_base_type:
    return fillBasic(*cast<llvm::DIBasicType>(bare), type);
  case DW_TAG_enumeration_type:
    return fillEnum(*cast<DICompositeType>(bare), type);
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
    type.kind =
        bare->getTag() == DW_TAG_pointer_type ? Kind::Pointer : Kind::Reference;
    type.size = sizeof(Address);
    type.element = reserve(cast<DIDerivedType>(bare)->getBaseType());
    return;
  case DW_TAG_array_type: {
    if (bare->isVector())
      return leaveOpaque(type, "a vector");
    // Several dimensions count as one.
    const auto *array = cast<DICompositeType>(bare);
    type.kind = Kind::Array;
    type.element = reserve(array->getBaseType());
    type.count = 1;
    for (const DINode *dimension : array->getElements())
      type.count *= countOf(dimension);
    return;
  }
  case DW_TAG_structure_type:
  case DW_TAG_class_type:
    return fillStruct(*bare, type);
  case DW_TAG_union_type:
    return leaveOpaque(type, "a union");
  case DW_TAG_subroutine_type:
    if (const auto all = cast<llvm::DISubroutineType>(bare)->getTypeArray();
        all.size() > 0)
      type.result = reserve(all[0]);
    return leaveOpaque(type, "a function");
  case DW_TAG_atomic_type:
    return leaveOpaque(type, "an atomic");
  default:
    return leaveOpaque(type, "a pointer to a member, or nullptr");
  }
}

} // namespace invivo
