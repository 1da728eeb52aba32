#include "typesys/synthesis/drivers.h"

#include <algorithm>

namespace invivo::synthesis {

using Kind = Argument::Kind;
using Link = ObjectType::Link;

bool Argument::isInRange() const {
  const auto fits = [&](Location place) {
    return place.kind != Location::Kind::Stack ||
           place.index + (kind == Kind::Record ? size : 8) <= mostStackBytes;
  };
  const bool hasSlot = kind != Kind::Storage || holder != Holder::Pointer ||
                       size >= sizeof(Address);
  return size <= largestBlock && elementSize >= 1 &&
         elementSize <= largestBlock / 256 && fits(location) &&
         fits(secondHalf) && hasSlot;
}

/// 32-bit FNV-1a. Stored inputs depend on it.
std::uint32_t stableHash(std::string_view bytes) {
  std::uint32_t hash = 2'166'136'261;
  for (const unsigned char byte : bytes)
    hash = (hash ^ byte) * 16'777'619;
  return hash;
}

std::uint32_t Driver::key() const {
  std::string name = id.linkageName + ' ' + id.localFile;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    if (isVariable(i))
      name += ' ' + arguments[i].typeName;
  return stableHash(name);
}

bool Driver::invents() const {
  return std::ranges::any_of(arguments, &Argument::isInvented);
}

bool Driver::endsItsObject() const {
  const auto first =
      std::ranges::find(arguments, Kind::Object, &Argument::kind);
  return first != arguments.end() && first->fate != Fate::Stays;
}

bool Driver::hasFailed(std::uint64_t result) const {
  if (statusBits == 0)
    return false;
  const Wide status = NumberFormat{statusBits, true}.numberOf(result);
  return success ? status != *success : status < 0;
}

std::vector<std::uint32_t> Driver::takenTypes() const {
  std::vector<std::uint32_t> types;
  for (const Argument &argument : arguments)
    if (argument.kind == Kind::Object)
      types.push_back(argument.type);
  return types;
}

std::vector<std::uint32_t> Driver::givenTypes() const {
  std::vector<std::uint32_t> types;
  if (resultType != none)
    types.push_back(resultType);
  for (const Argument &argument : arguments)
    if (argument.kind == Kind::Storage && argument.type != none)
      types.push_back(argument.type);
  return types;
}

std::vector<std::vector<bool>>
findReachableTypes(const std::vector<ObjectType> &types) {
  std::vector<std::vector<std::uint32_t>> next(types.size());
  for (std::uint32_t type = 0; type < types.size(); ++type)
    for (const Link &link : types[type].links) {
      next[type].push_back(link.type);
      // An object may turn out to be of a derived class.
      if (link.kind == Link::Kind::Base && types[type].virtualTable != 0)
        next[link.type].push_back(type);
    }
  std::vector reachable(types.size(), std::vector<bool>(types.size()));
  for (std::uint32_t start = 0; start < types.size(); ++start)
    for (std::vector left = {start}; !left.empty();) {
      const std::uint32_t type = left.back();
      left.pop_back();
      if (reachable[start][type])
        continue;
      reachable[start][type] = true;
      left.insert(left.end(), next[type].begin(), next[type].end());
    }
  return reachable;
}

std::optional<std::uint64_t> offsetOfBase(const std::vector<ObjectType> &types,
                                          std::uint32_t type,
                                          std::uint32_t base) {
  if (type == base)
    return 0;
  // Bases come first.
  for (const Link &link : types[type].links) {
    if (link.kind != Link::Kind::Base)
      break;
    if (const auto offset = offsetOfBase(types, link.type, base))
      return link.offset + *offset;
  }
  return std::nullopt;
}

Drivers withoutUnusedTypes(Drivers drivers) {
  const auto reachable = findReachableTypes(drivers.types);
  std::vector<bool> isNamed(drivers.types.size());
  const auto forEachOfDrivers = [&](const auto &visit) {
    for (Driver &driver : drivers.all) {
      if (driver.resultType != none)
        visit(driver.resultType);
      for (Argument &argument : driver.arguments)
        if (argument.type != none)
          visit(argument.type);
    }
  };
  forEachOfDrivers([&](std::uint32_t type) { isNamed[type] = true; });

  std::vector<std::uint32_t> places(drivers.types.size(), none);
  std::vector<ObjectType> kept;
  for (std::size_t type = 0; type < places.size(); ++type)
    for (std::size_t other = 0; other < places.size(); ++other)
      if (isNamed[other] && reachable[type][other]) {
        places[type] = kept.size();
        kept.push_back(std::move(drivers.types[type]));
        break;
      }
  const auto renumber = [&](auto &items) {
    for (auto &item : items)
      item.type = places[item.type];
    std::erase_if(items, [](const auto &item) { return item.type == none; });
  };
  for (ObjectType &type : kept)
    renumber(type.links);
  renumber(drivers.roots);
  forEachOfDrivers([&](std::uint32_t &type) { type = places[type]; });
  drivers.types = std::move(kept);
  return drivers;
}

} // namespace invivo::synthesis
