#include "typesys/synthesis/object_types.h"

#include "typesys/support/words.h"

#include <fmt/format.h>

#include <algorithm>

namespace invivo::synthesis {
namespace {

using Link = ObjectType::Link;

/// Others are only another spelling of `void *`.
bool namesHandle(const std::string &tag) {
  return !tag.empty() &&
         !hasWord(tag, {"any", "data", "buf", "buffer", "mem", "addr"},
                  {"void", "voidp", "voidpf", "voidpc", "pointer", "ptr"});
}

/// A last array of one element, or of very many, is allocated to suit.
std::uint64_t leastSizeOf(const Type &type) {
  constexpr std::uint64_t large = 1024;
  if (type.kind != Type::Kind::Struct || type.members.empty())
    return type.isPointer() ? 0 : type.size;
  const Type::Member &last = type.members.back();
  return last.type->kind == Type::Kind::Array &&
                 (last.type->count == 1 || last.type->size >= large)
             ? last.bitOffset / 8
             : type.size;
}

} // namespace

std::uint32_t ObjectTypes::add(const std::string &tag, const Type &type) {
  const auto [known, isNew] = byTag.try_emplace(tag, entries.size());
  if (isNew) {
    std::string name =
        type.name.starts_with("const ") ? type.name.substr(6) : type.name;
    if (type.kind == Type::Kind::Struct && name == type.bareName)
      name.insert(0, structWord);
    entries.push_back({type.isPointer() ? "void" : std::move(name), &type});
  }
  Entry &entry = entries[known->second];
  if (entry.type->size == 0)
    entry.type = &type;
  // Two files can each have a struct of their own under one name.
  if (type.size != 0 && type.size != entry.type->size)
    return add(fmt::format("{} {}", tag, type.size), type);
  return known->second;
}

std::uint32_t ObjectTypes::indexOf(const Type &type) {
  const bool isObject = type.kind == Type::Kind::Void
                            ? namesHandle(type.tag)
                            : !type.tag.empty() && !type.isPointer() &&
                                  !type.isContainer() && !type.isVaList() &&
                                  type.bareName != "_IO_FILE";
  return isObject ? add(type.tag, type) : none;
}

std::uint32_t ObjectTypes::targetOf(const Type &pointer) {
  if (pointer.pointsToVoid() && namesHandle(pointer.tag))
    return add(pointer.tag, pointer);
  return pointer.isPointer() || pointer.kind == Type::Kind::Reference
             ? indexOf(*pointer.element)
             : none;
}

std::uint32_t ObjectTypes::untyped() {
  static const Type nothing{.name = "void"};
  return add("void", nothing);
}

void ObjectTypes::addLinks(const Type &type, const std::string &name,
                           std::uint64_t offset, ObjectType &described) {
  constexpr std::uint64_t mostElements = 8;
  const auto link = [&](Link::Kind kind, std::uint32_t target) {
    // The library's own callbacks are not for handing back to it.
    if (target != none && !isFunction(target))
      described.links.push_back({kind, name, offset, target});
  };
  if (type.kind == Type::Kind::Array) {
    for (std::uint64_t i = 0; i < std::min(type.count, mostElements); ++i)
      addLinks(*type.element, fmt::format("{}[{}]", name, i),
               offset + i * type.element->size, described);
  } else if (type.kind == Type::Kind::Struct) {
    if (type.tag.empty())
      addMembers(type, name.empty() ? name : name + '.', offset, described);
    else
      link(Link::Kind::Part, indexOf(type));
  } else if ((type.isPointer() || type.kind == Type::Kind::Vector) &&
             type.element->isPointer()) {
    link(Link::Kind::PointerArray, targetOf(*type.element));
  } else {
    link(Link::Kind::Pointer, targetOf(type));
  }
}

void ObjectTypes::addMembers(const Type &type, const std::string &prefix,
                             std::uint64_t offset, ObjectType &described) {
  for (const Type::Member &member : type.members) {
    const std::uint64_t at = offset + member.bitOffset / 8;
    // Methods often give out what a private pointer leads to, but seldom a
    // private struct member.
    if (!member.isBase && !member.isPublic &&
        member.type->kind == Type::Kind::Struct)
      continue;
    if (!member.isBase)
      addLinks(*member.type, prefix + member.name, at, described);
    else if (const std::uint32_t base = indexOf(*member.type);
             base != none && offset == 0 && prefix.empty())
      described.links.push_back({Link::Kind::Base, "", at, base});
  }
}

std::vector<ObjectType> ObjectTypes::describeAll(
    const std::function<Address(const std::string &)> &findTable) {
  // Objects point past the offset to their top and their type_info.
  constexpr Address tableHeader = 16;
  std::vector<ObjectType> all;
  // A field may bring the definition of a type that came before it.
  for (int round = 0; round < 2; ++round) {
    all.clear();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Type &type = *entries[i].type;
      ObjectType described{entries[i].name, leastSizeOf(type)};
      if (const Address table = findTable(type.tag))
        described.virtualTable = table + tableHeader;
      if (type.kind == Type::Kind::Struct)
        addMembers(type, "", 0, described);
      std::erase_if(described.links, [&](const Link &link) {
        return link.offset >= described.size && described.size < type.size;
      });
      all.push_back(std::move(described));
    }
  }
  return all;
}

} // namespace invivo::synthesis
