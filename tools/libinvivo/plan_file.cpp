#include "tools/libinvivo/plan_file.h"

#include "tools/libinvivo/plan_parts.h"
#include "tools/libinvivo/synthesis/drivers_file.h"
#include "tools/worker/protocol.h"

namespace invivo {
namespace {

constexpr int planVersion = 6;

// Each by its enumeration.
constexpr std::array kindNames = {"buffer",     "string", "file",   "stream",
                                  "descriptor", "stdin",  "output", "number"};
constexpr std::array storageNames = {"borrowed", "owned", "in_place"};
constexpr std::array stopNames = {"never", "if_longer", "if_changed"};
constexpr std::array measureNames = {"length", "size", "end", "capacity",
                                     "inside"};
constexpr std::array relationNames = {"at_most", "at_least", "differs"};

Json wideJson(Wide value) {
  return value < 0 ? Json(static_cast<std::int64_t>(value))
                   : Json(static_cast<std::uint64_t>(value));
}

Wide parseWide(const Json &json) {
  return json.is_number_unsigned() ? Wide{json.get<std::uint64_t>()}
                                   : Wide{json.get<std::int64_t>()};
}

void addDomain(Json &json, const Domain &domain, bool isNumber) {
  json[isNumber ? "least" : "min_size"] = wideJson(domain.least);
  json[isNumber ? "most" : "max_size"] = wideJson(domain.most);
  addUnless(json, "choices", arrayOf(domain.choices, wideJson));
  addUnless(json, "excluded", arrayOf(domain.excluded, wideJson));
  if (~domain.changingBits != 0)
    json["changing_bits"] = domain.changingBits;
}

Domain parseDomain(const Json &json, bool isNumber) {
  Domain domain{.least = parseWide(json.at(isNumber ? "least" : "min_size")),
                .most = parseWide(json.at(isNumber ? "most" : "max_size")),
                .changingBits = json.value("changing_bits", ~std::uint64_t{0})};
  for (const Json &value : json.value("choices", Json::array()))
    domain.choices.push_back(parseWide(value));
  for (const Json &value : json.value("excluded", Json::array()))
    domain.excluded.push_back(parseWide(value));
  return domain;
}

/// A named length alone has a key of its own.
bool hasPlainLength(const Field &field) {
  return field.ties.size() == 1 && !field.ties.front().name.empty() &&
         field.ties.front().measure == Tie::Measure::Length;
}

Json tieJson(const Tie &tie) {
  Json json = {{"name", tie.name}, {"at", placeJson(tie.place)}};
  addUnless(json, "measure", nameIn(measureNames, tie.measure), "length");
  addUnless(json, "offset", tie.offset, 0);
  return json;
}

Tie parseTie(const Json &json) {
  return {
      parseName<Tie::Measure>(measureNames, json.value("measure", "length")),
      json.at("name"), parsePlace(json.at("at")),
      json.value("offset", std::uint64_t{0})};
}

Json fieldJson(const Field &field) {
  Json json = {{"kind", nameIn(kindNames, field.kind)}, {"name", field.name}};
  if (field.kind != Field::Kind::StandardInput)
    json["at"] = placeJson(field.place);
  addDomain(json, field.domain, field.kind == Field::Kind::Number);
  json["guess"] = field.isGuess;
  addUnless(json, "given", field.isGiven, false);
  if (hasPlainLength(field))
    json["length"] = tieJson(field.ties.front());
  else
    addUnless(json, "ties", arrayOf(field.ties, tieJson));
  addUnless(json, "element_size", field.elementSize, 1);
  addUnless(json, "storage", nameIn(storageNames, field.storage), "borrowed");
  addUnless(json, "stop", nameIn(stopNames, field.stop), "never");
  addUnless(json, "relations",
            arrayOf(field.relations, [](const Relation &one) {
              return Json{{"kind", nameIn(relationNames, one.kind)},
                          {"argument", one.other},
                          {"plus", one.slack}};
            }));
  addUnless(json, "elements",
            arrayOf(field.elementRules, [](const ElementRule &rule) {
              Json element = {{"name", rule.name},
                              {"at", placeJson(rule.place)}};
              addDomain(element, rule.domain, true);
              return element;
            }));
  return json;
}

void checkSizes(const Field &field) {
  const Wide leastSize = field.domain.least * field.elementSize;
  require(field.elementSize >= 1 && field.elementSize <= worker::maxInputSize &&
              field.domain.least >= 0 && leastSize <= worker::maxInputSize,
          "min_size is out of range");
  require(!field.isExternal() || leastSize == 0, "a file has a min_size");
  for (const ElementRule &rule : field.elementRules)
    require(rule.place.offsets.size() == 1 &&
                Wide{rule.place.offsets.front()} + rule.place.span() <=
                    leastSize,
            "an element lies beyond min_size");
}

Field parseField(const Json &json, std::size_t index) {
  Field field{
      .kind = parseName<Field::Kind>(kindNames, json.at("kind")),
      .name = json.at("name"),
      .storage = parseName<Field::Storage>(storageNames,
                                           json.value("storage", "borrowed")),
      .elementSize = json.value("element_size", std::uint64_t{1}),
      .domain = parseDomain(json, json["kind"] == "number"),
      .isGuess = json.at("guess"),
      .isGiven = json.value("given", false),
      .stop = parseName<Field::Stop>(stopNames, json.value("stop", "never"))};
  if (field.kind != Field::Kind::StandardInput)
    field.place = parsePlace(json.at("at"));
  if (json.contains("length"))
    field.ties.push_back(parseTie(json["length"]));
  for (const Json &tie : json.value("ties", Json::array()))
    field.ties.push_back(parseTie(tie));
  for (const Json &relation : json.value("relations", Json::array())) {
    field.relations.push_back(
        {parseName<Relation::Kind>(relationNames, relation.at("kind")),
         relation.at("argument"), relation.at("plus")});
    require(field.relations.back().other < index,
            "a relation is not to an earlier argument");
  }
  for (const Json &rule : json.value("elements", Json::array()))
    field.elementRules.push_back({rule.at("name"),
                                  parsePlace(rule.at("at"), false),
                                  parseDomain(rule, true)});
  if (field.kind != Field::Kind::Number)
    checkSizes(field);
  return field;
}

/// Whole parameters that are bytes, with at most a length and bounds on that.
bool isOfVersionTwo(const Field &field) {
  const auto isWhole = [](const Place &place) {
    return place.fillsWord && place.root.kind != Location::Kind::VectorRegister;
  };
  return field.hasContent() && isWhole(field.place) && field.elementSize == 1 &&
         field.relations.empty() && field.elementRules.empty() &&
         field.domain.excluded.empty() &&
         (field.kind == Field::Kind::Buffer
              ? hasPlainLength(field) && isWhole(field.ties.front().place)
              : field.ties.empty());
}

/// The lowest that can hold the plan, so that earlier releases read it too.
int versionOf(const Plan &plan) {
  if (plan.drivers)
    return 6;
  if (plan.isUnoptimised)
    return 5;
  if (plan.checksUndefined || plan.failingAllocation != 0)
    return 4;
  if (plan.isInner || !std::ranges::all_of(plan.layout, isOfVersionTwo))
    return 3;
  return plan.until.goesOn || plan.limits.returnsNull ||
                 !std::ranges::all_of(plan.layout, &Field::isInMemory)
             ? 2
             : 1;
}

Plan parsePlan(const Json &json) {
  const Json &point = json.at("point");
  const Json &limits = json.at("limits");
  Plan plan{.function = point.at("function"),
            .point = {point.at("linkage_name"), point.at("local_file")},
            .imageId = json.at("image"),
            .snapshot = json.at("snapshot"),
            .limits = {limits.at("timeout_seconds"), limits.at("memory_mb")}};
  plan.until = {json.at("until") == "exit",
                json.value("max_steps", std::uint64_t{0})};
  require(plan.until.goesOn || json.at("until") == "return",
          "'until' is neither \"return\" nor \"exit\"");
  const std::string overLimit = limits.value("out_of_memory", "finding");
  plan.limits.returnsNull = overLimit == "null";
  require(plan.limits.returnsNull || overLimit == "finding",
          "'out_of_memory' is neither \"finding\" nor \"null\"");
  require(plan.limits.areValid() && plan.until.steps <= Until::mostSteps,
          "a limit is out of range");
  for (const Json &field : json.at("arguments"))
    plan.layout.push_back(parseField(field, plan.layout.size()));
  plan.isInner = json.value("inner", false);
  plan.checksUndefined = json.value("undefined", false);
  plan.isUnoptimised = json.value("unoptimised", false);
  plan.soughtFinding = json.value("finding", "");
  const auto failing = json.value("failing_allocation", std::uint64_t{0});
  require(failing <= UINT32_MAX, "failing_allocation is out of range");
  plan.failingAllocation = failing;
  if (json.contains("drivers")) {
    require(plan.layout.empty() && !plan.until.goesOn,
            "a plan with drivers has no arguments, and ends at the return");
    plan.drivers = std::make_shared<synthesis::Drivers>(
        synthesis::parseDrivers(json["drivers"]));
  }
  return plan;
}

} // namespace

std::string toJson(const Plan &plan) {
  Json json = {{"version", versionOf(plan)},
               {"point",
                {{"function", plan.function},
                 {"linkage_name", plan.point.linkageName},
                 {"local_file", plan.point.localFile}}},
               {"image", plan.imageId},
               {"snapshot", plan.snapshot}};
  addUntil(json, plan.until);
  json["arguments"] = arrayOf(plan.layout, fieldJson);
  json["limits"] = {{"timeout_seconds", plan.limits.timeoutSeconds},
                    {"memory_mb", plan.limits.memoryMegabytes}};
  if (plan.limits.returnsNull)
    json["limits"]["out_of_memory"] = "null";
  if (plan.isInner)
    json["inner"] = true;
  if (plan.checksUndefined)
    json["undefined"] = true;
  addUnless(json, "unoptimised", plan.isUnoptimised, false);
  addUnless(json, "finding", plan.soughtFinding, "");
  addUnless(json, "failing_allocation", plan.failingAllocation, 0);
  if (plan.drivers)
    json["drivers"] = synthesis::driversJson(*plan.drivers);
  return dump(json);
}

Result<Plan> readPlan(const Path &path) {
  const std::string text = INVIVO_TRY(readFile(path, 256 * megabyte));
  try {
    const Json json = Json::parse(text, [](int depth, auto, auto &) {
      constexpr int deepest = 32;
      require(depth <= deepest, "it is nested more than 32 deep");
      return true;
    });
    if (const int version = json.at("version"); version > planVersion)
      return fail("'{}' has version {}, newer than this invivo's {}; upgrade "
                  "invivo",
                  path.string(), version, planVersion);
    return parsePlan(json);
  } catch (const std::exception &problem) {
    return fail(
        "'{}' is not a valid plan ({}); restore it, or remove it to have "
        "one inferred",
        path.string(), problem.what());
  }
}

} // namespace invivo
