#include "tools/libinvivo/synthesis/drivers_file.h"

#include "tools/libinvivo/plan_parts.h"

namespace invivo::synthesis {
namespace {

using Link = ObjectType::Link;
using Kind = Argument::Kind;

// Each by its enumeration.
constexpr std::array linkNames = {"pointer", "pointers", "part", "base"};
constexpr std::array rootKindNames = {"argument", "result", "global",
                                      "function"};
constexpr std::array timeNames = {"always", "before", "after"};
constexpr std::array fateNames = {"stays", "kept", "taken_over", "released"};
constexpr std::array usageNames = {"outer", "shared", "inner"};
constexpr std::array kindNames = {
    "object", "invented",   "storage",  "number",  "length", "end",
    "output", "buffer",     "string",   "strings", "record", "file",
    "stream", "descriptor", "callback", "context"};
constexpr std::array holderNames = {"none",   "pointer",     "string",
                                    "vector", "string_view", "span"};

constexpr std::size_t mostTypes = 1 << 14;

Json typeJson(const ObjectType &type) {
  Json json = {{"name", type.name}, {"size", type.size}};
  addUnless(json, "virtual_table", type.virtualTable, 0);
  addUnless(json, "links", arrayOf(type.links, [](const Link &link) {
              return Json{{"kind", nameIn(linkNames, link.kind)},
                          {"name", link.name},
                          {"offset", link.offset},
                          {"type", link.type}};
            }));
  return json;
}

Json rootJson(const Root &root) {
  Json json = {{"kind", nameIn(rootKindNames, root.kind)},
               {"name", root.name},
               {"type", root.type},
               {"address", root.address}};
  addUnless(json, "indirect", root.isIndirect, false);
  addUnless(json, "time", nameIn(timeNames, root.time), "always");
  return json;
}

Json argumentJson(const Argument &argument) {
  Json json = {{"kind", nameIn(kindNames, argument.kind)},
               {"name", argument.name},
               {"declared", argument.typeName},
               {"at", placeJson({.root = argument.location,
                                 .format = argument.format})}};
  addUnless(json, "second_half", placeJson({argument.secondHalf}),
            Json::object());
  addUnless(json, "holder", nameIn(holderNames, argument.holder), "none");
  addUnless(json, "type", argument.type, none);
  addUnless(json, "fate", nameOf(argument.fate), "stays");
  addUnless(json, "size", argument.size, 0);
  addUnless(json, "element_size", argument.elementSize, 1);
  addUnless(json, "measures", argument.measured, none);
  if (!argument.valueNames.empty())
    json.update(
        {{"values", argument.values}, {"value_names", argument.valueNames}});
  addUnless(json, "nullable", argument.mayBeNull, false);
  addUnless(json, "guess", argument.isGuess, false);
  return json;
}

Json driverJson(const Driver &driver) {
  Json json = {{"function", driver.function},
               {"linkage_name", driver.id.linkageName},
               {"local_file", driver.id.localFile},
               {"file", driver.file},
               {"arguments", arrayOf(driver.arguments, argumentJson)}};
  if (driver.resultType != none)
    json.update({{"result_type", driver.resultType},
                 {"result_declared", driver.resultName}});
  addUnless(json, "status_bits", driver.statusBits, 0);
  if (driver.success)
    json["success"] = *driver.success;
  addUnless(json, "method", driver.isMethod, false);
  addUnless(json, "usage", nameIn(usageNames, driver.usage), "outer");
  addUnless(json, "last", driver.isLast, false);
  return json;
}

class Parser {
public:
  explicit Parser(const Json &json)
      : json(json), typeCount(json.at("types").size()) {}

  Drivers parse() const {
    require(typeCount <= mostTypes, "there are too many types");
    const Json &captured = json.at("captured");
    Drivers drivers{{captured.at("linkage_name"), captured.at("local_file")},
                    json.value("within_library", false)};
    for (const Json &type : json.at("types"))
      drivers.types.push_back(parseType(type));
    for (std::uint32_t type = 0; type < typeCount; ++type)
      checkLinks(drivers.types, type);
    for (const Json &root : json.at("roots"))
      drivers.roots.push_back(
          {parseName<Root::Kind>(rootKindNames, root.at("kind")),
           root.at("name"), typeOf(root.at("type")), root.at("address"),
           root.value("indirect", false),
           parseName<Root::Time>(timeNames, root.value("time", "always"))});
    for (const Json &driver : json.at("functions"))
      drivers.all.push_back(parseDriver(driver));
    return drivers;
  }

private:
  std::uint32_t typeOf(const Json &index) const {
    require(index.get<std::uint64_t>() < typeCount, "a type is out of range");
    return index;
  }

  ObjectType parseType(const Json &type) const {
    ObjectType parsed{type.at("name"), type.at("size"),
                      type.value("virtual_table", Address{0})};
    for (const Json &link : type.value("links", Json::array()))
      parsed.links.push_back({parseName<Link::Kind>(linkNames, link.at("kind")),
                              link.at("name"), link.at("offset"),
                              typeOf(link.at("type"))});
    return parsed;
  }

  static void checkLinks(const std::vector<ObjectType> &types,
                         std::uint32_t index) {
    const ObjectType &type = types[index];
    for (const Link &link : type.links)
      require(Wide{link.offset} + (link.kind >= Link::Kind::Part
                                       ? types[link.type].size
                                       : sizeof(Address)) <=
                  type.size,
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

  Argument parseArgument(const Json &given, std::size_t count) const {
    const Place place = parsePlace(given.at("at"));
    Argument argument{
        .kind = parseName<Kind>(kindNames, given.at("kind")),
        .holder = parseName<Argument::Holder>(holderNames,
                                              given.value("holder", "none")),
        .name = given.at("name"),
        .typeName = given.at("declared"),
        .location = place.root,
        .fate = parseName<Fate>(fateNames, given.value("fate", "stays")),
        .size = given.value("size", std::uint64_t{0}),
        .elementSize = given.value("element_size", std::uint64_t{1}),
        .format = place.format,
        .values = given.value("values", std::vector<std::int64_t>()),
        .valueNames = given.value("value_names", std::vector<std::string>()),
        .mayBeNull = given.value("nullable", false),
        .isGuess = given.value("guess", false)};
    if (given.contains("second_half"))
      argument.secondHalf = parsePlace(given["second_half"]).root;
    if (given.contains("type") || argument.kind == Kind::Object ||
        argument.kind >= Kind::Callback ||
        (argument.kind == Kind::Storage &&
         argument.holder == Argument::Holder::Pointer))
      argument.type = typeOf(given.at("type"));
    if (argument.kind == Kind::Length || argument.kind == Kind::End) {
      require(given.at("measures").get<std::uint64_t>() < count,
              "a length is of no argument");
      argument.measured = given["measures"];
    }
    require(argument.isInRange() &&
                argument.values.size() == argument.valueNames.size(),
            "a driver's argument is out of range");
    return argument;
  }

  Driver parseDriver(const Json &given) const {
    Driver driver{
        .id = {given.at("linkage_name"), given.at("local_file")},
        .function = given.at("function"),
        .file = given.at("file"),
        .isMethod = given.value("method", false),
        .usage = parseName<Usage>(usageNames, given.value("usage", "outer")),
        .isLast = given.value("last", false)};
    const Json &arguments = given.at("arguments");
    require(arguments.size() <= mostArguments &&
                !(driver.isMethod && arguments.empty()),
            "a driver has too many arguments, or too few");
    for (const Json &argument : arguments)
      driver.arguments.push_back(parseArgument(argument, arguments.size()));
    if (given.contains("result_type"))
      driver.resultType = typeOf(given["result_type"]);
    driver.resultName = given.value("result_declared", "");
    const auto bits = given.value("status_bits", std::uint64_t{0});
    require(bits <= 64, "a status is too wide");
    driver.statusBits = bits;
    if (given.contains("success"))
      driver.success = given["success"];
    return driver;
  }

  const Json &json;
  const std::size_t typeCount;
};

} // namespace

Json driversJson(const Drivers &drivers) {
  Json json = {{"captured",
                {{"linkage_name", drivers.captured.linkageName},
                 {"local_file", drivers.captured.localFile}}}};
  addUnless(json, "within_library", drivers.isWithinLibrary, false);
  json["functions"] = arrayOf(drivers.all, driverJson);
  json["roots"] = arrayOf(drivers.roots, rootJson);
  json["types"] = arrayOf(drivers.types, typeJson);
  return json;
}

Drivers parseDrivers(const Json &json) { return Parser(json).parse(); }

const char *nameOf(Fate fate) { return nameIn(fateNames, fate); }

} // namespace invivo::synthesis
