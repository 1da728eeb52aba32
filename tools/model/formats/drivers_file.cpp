// The drivers in a plan file.
#include "tools/model/formats/plan_file.h"
#include "tools/model/formats/plan_parts.h"

namespace invivo::synthesis {

namespace {

using Link = ObjectType::Link;

void checkLinks(const std::vector<ObjectType> &types, std::uint32_t index) {
  for (const Link &link : types[index].links)
    require(Wide{link.offset} + (link.kind >= Link::Kind::Part
                                     ? types[link.type].size
                                     : sizeof(Address)) <=
                types[index].size,
            "a field lies beyond its type");
  constexpr std::size_t mostBases = 1024;
  std::vector bases = {index};
  for (std::size_t i = 0; i < bases.size(); ++i) {
    require(bases.size() <= mostBases, "a class is its own base");
    for (const Link &link : types[bases[i]].links)
      if (link.kind == Link::Kind::Base)
        bases.push_back(link.type);
  }
}

void checkArgument(const Argument &argument, std::size_t count,
                   std::size_t typeCount) {
  using Kind = Argument::Kind;
  checkRoot({argument.location});
  if (argument.secondHalf.kind != Location::Kind::Unknown)
    checkRoot({argument.secondHalf});
  const bool needsType = argument.kind == Kind::Object ||
                         argument.kind >= Kind::Callback ||
                         (argument.kind == Kind::Storage &&
                          argument.holder == Argument::Holder::Pointer);
  require(argument.type < typeCount || (argument.type == none && !needsType),
          "a type is out of range");
  require(argument.kind == Kind::Length || argument.kind == Kind::End
              ? argument.measured < count
              : argument.measured == none,
          "a length is of no argument");
  require(argument.isInRange() &&
              argument.values.size() == argument.valueNames.size(),
          "a driver's argument is out of range");
}

void mapId(JsonObject &json, PointId &id) {
  json.required("linkage_name", id.linkageName);
  json.required("local_file", id.localFile);
}

} // namespace

// Each in the order of its enumeration.
JsonNames jsonNames(Link::Kind /*any*/) {
  return {"pointer", "pointers", "part", "base"};
}
JsonNames jsonNames(Root::Kind /*any*/) {
  return {"argument", "result", "global", "function"};
}
JsonNames jsonNames(Root::Time /*any*/) {
  return {"always", "before", "after"};
}
JsonNames jsonNames(Fate /*any*/) {
  return {"stays", "kept", "taken_over", "released"};
}
JsonNames jsonNames(Usage /*any*/) { return {"outer", "shared", "inner"}; }
JsonNames jsonNames(Argument::Kind /*any*/) {
  return {"object", "invented",   "storage",  "number",  "length", "end",
          "output", "buffer",     "string",   "strings", "record", "file",
          "stream", "descriptor", "callback", "context"};
}
JsonNames jsonNames(Argument::Holder /*any*/) {
  return {"none", "pointer", "string", "vector", "string_view", "span"};
}

INVIVO_JSON(Link, v.kind, v.name, v.offset, v.type)

void mapJson(JsonObject &json, ObjectType &type) {
  json.required("name", type.name);
  json.required("size", type.size);
  json.sparse("virtual_table", type.virtualTable);
  json.sparse("links", type.links);
}

void mapJson(JsonObject &json, Root &root) {
  json.required("kind", root.kind);
  json.required("name", root.name);
  json.required("type", root.type);
  json.required("address", root.address);
  json.sparse("indirect", root.isIndirect);
  json.sparse("time", root.time, Root::Time::Always);
}

void mapJson(JsonObject &json, Argument &argument) {
  json.required("kind", argument.kind);
  json.required("name", argument.name);
  json.required("declared", argument.typeName);
  Place place{.root = argument.location, .format = argument.format};
  Place secondHalf{argument.secondHalf};
  json.required("at", place);
  json.sparse("second_half", secondHalf);
  argument.location = place.root;
  argument.format = place.format;
  argument.secondHalf = secondHalf.root;
  json.sparse("holder", argument.holder, Argument::Holder::None);
  json.sparse("type", argument.type, none);
  json.sparse("fate", argument.fate, Fate::Stays);
  json.sparse("size", argument.size);
  json.sparse("cast_size", argument.castSize);
  json.sparse("element_size", argument.elementSize, 1);
  json.sparse("measures", argument.measured, none);
  // Values with no names only guide mutation, and a replay needs none.
  if (json.has("values", !argument.valueNames.empty()))
    json.required("values", argument.values);
  json.sparse("value_names", argument.valueNames);
  json.sparse("nullable", argument.mayBeNull);
  json.sparse("guess", argument.isGuess);
  json.sparse("checked_by_siblings", argument.isCheckedBySiblings);
}

void mapJson(JsonObject &json, Driver &driver) {
  json.required("function", driver.function);
  mapId(json, driver.id);
  json.required("file", driver.file);
  json.required("arguments", driver.arguments);
  json.sparse("key", driver.keyPosition, none);
  json.sparse("result_type", driver.resultType, none);
  if (driver.resultType != none)
    json.optional("result_declared", driver.resultName);
  json.sparse("status_bits", driver.statusBits);
  json.sparse("success", driver.success);
  json.sparse("method", driver.isMethod);
  json.sparse("usage", driver.usage, Usage::Outer);
  json.sparse("last", driver.isLast);
  json.sparse("precedents", driver.precedents);
}

void mapJson(JsonObject &json, Drivers &drivers) {
  json.nested("captured",
              [&](JsonObject captured) { mapId(captured, drivers.captured); });
  json.sparse("within_library", drivers.isWithinLibrary);
  json.required("functions", drivers.all);
  json.required("roots", drivers.roots);
  json.required("types", drivers.types);
}

void checkDrivers(const Drivers &drivers) {
  const std::size_t typeCount = drivers.types.size();
  require(typeCount <= 1 << 14, "there are too many types");
  for (const ObjectType &type : drivers.types)
    for (const Link &link : type.links)
      require(link.type < typeCount, "a type is out of range");
  for (std::uint32_t type = 0; type < typeCount; ++type)
    checkLinks(drivers.types, type);
  for (const Root &root : drivers.roots)
    require(root.type < typeCount, "a type is out of range");
  for (const Driver &driver : drivers.all) {
    require(driver.arguments.size() <= mostArguments &&
                !(driver.isMethod && driver.arguments.empty()),
            "a driver has too many arguments, or too few");
    require(driver.resultType == none || driver.resultType < typeCount,
            "a type is out of range");
    require(driver.keyPosition == none ||
                driver.keyPosition < driver.arguments.size(),
            "a key is out of range");
    require(driver.statusBits <= 64, "a status is too wide");
    for (const Argument &argument : driver.arguments)
      checkArgument(argument, driver.arguments.size(), typeCount);
  }
}

std::string nameOf(Fate fate) { return toJson(fate); }

} // namespace invivo::synthesis
