#include "tools/model/formats/plan_file.h"

#include "tools/model/formats/plan_parts.h"
#include "tools/model/options/options.h"

namespace invivo {

namespace {

constexpr int planVersion = 10;

/// Indexed by Location::Kind.
constexpr std::array rootNames = {"", "register", "stack", "vector"};
constexpr std::array<std::uint64_t, 4> rootCounts = {0, 6, megabyte, 8};

void mapDomain(JsonObject &json, Domain &domain, bool isNumber) {
  json.required(isNumber ? "least" : "min_size", domain.least);
  json.required(isNumber ? "most" : "max_size", domain.most);
  json.sparse("choices", domain.choices);
  json.sparse("excluded", domain.excluded);
  json.sparse("changing_bits", domain.changingBits, UINT64_MAX);
}

bool hasPlace(const Field &field) {
  return field.kind >= Field::Kind::Pieces
             ? field.place.root.kind != Location::Kind::Unknown
             : field.kind < Field::Kind::StandardInput || !field.hasContent();
}

void checkSizes(const Field &field) {
  const Wide leastSize = field.domain.least * field.elementSize;
  require(field.elementSize >= 1 && field.elementSize <= maxInputSize &&
              field.domain.least >= 0 && leastSize <= maxInputSize,
          "min_size is out of range");
  require(!field.isExternal() || leastSize == 0, "a file has a min_size");
  for (const ElementRule &rule : field.elementRules)
    require(rule.place.offsets.size() == 1 &&
                Wide{rule.place.offsets.front()} + rule.place.span() <=
                    leastSize,
            "an element lies beyond min_size");
}

void checkPlan(const Plan &plan) {
  require(plan.limits.areValid() && plan.until.steps <= Until::mostSteps,
          "a limit is out of range");
  for (std::size_t i = 0; i < plan.layout.size(); ++i) {
    const Field &field = plan.layout[i];
    if (hasPlace(field))
      checkRoot(field.place);
    require(field.lead <= maxInputSize && field.leastRoom <= maxInputSize &&
                field.feeding.bits <= 64,
            "a size is out of range");
    require(field.kind != Field::Kind::Pieces ||
                plan.layout.front().isInMemory(),
            "there is no buffer to feed in pieces");
    for (const Tie &tie : field.ties)
      checkRoot(tie.place);
    for (const Relation &relation : field.relations)
      require(relation.other < i, "a relation is not to an earlier argument");
    if (field.kind != Field::Kind::Number)
      checkSizes(field);
  }
  if (!plan.drivers)
    return;
  require(plan.layout.empty() && !plan.until.goesOn,
          "a plan with drivers has no arguments, and ends at the return");
  synthesis::checkDrivers(*plan.drivers);
}

} // namespace

// Each in the order of its enumeration.
JsonNames jsonNames(Field::Kind /*any*/) {
  return {"buffer", "string",    "file",     "stream",       "descriptor",
          "stdin",  "host_file", "dialogue", "command_line", "output",
          "number", "pieces",    "schedule"};
}
JsonNames jsonNames(StringPart /*any*/) {
  return {"none", "capacity", "size", "data"};
}
JsonNames jsonNames(Field::Storage /*any*/) {
  return {"borrowed", "owned", "in_place"};
}
JsonNames jsonNames(Field::Stop /*any*/) {
  return {"never", "if_longer", "if_changed"};
}
JsonNames jsonNames(Tie::Measure /*any*/) {
  return {"length", "size", "end", "capacity", "inside"};
}
JsonNames jsonNames(Relation::Kind /*any*/) {
  return {"at_most", "at_least", "differs"};
}

void mapJson(JsonObject &json, Place &place) {
  for (std::size_t i = 1; i < rootNames.size(); ++i)
    if (const auto kind = static_cast<Location::Kind>(i);
        json.has(rootNames.at(i), place.root.kind == kind)) {
      place.root.kind = kind;
      json.required(rootNames.at(i), place.root.index);
    }
  json.sparse("offsets", place.offsets);
  json.sparse("shift", place.shift);
  json.sparse("bits", place.format.bits, 64);
  json.sparse("signed", place.format.isSigned);
  json.sparse("float", place.format.isFloat);
  bool isPart = !place.fillsWord;
  json.sparse("part", isPart);
  place.fillsWord = !isPart;
  json.sparse("libcxx_string", place.stringPart, StringPart::None);
  require(!json.isReading() || (place.shift < 64 && place.format.bits >= 1 &&
                                place.format.bits <= 64),
          "an argument's place is out of range");
}

void checkRoot(const Place &place) {
  require(place.root.index < rootCounts.at(static_cast<int>(place.root.kind)),
          "an argument's place is out of range");
}

void mapJson(JsonObject &json, Tie &tie) {
  json.required("name", tie.name);
  json.required("at", tie.place);
  json.sparse("measure", tie.measure, Tie::Measure::Length);
  json.sparse("offset", tie.offset);
}

void mapJson(JsonObject &json, Relation &relation) {
  json.required("kind", relation.kind);
  json.required("argument", relation.other);
  json.required("plus", relation.slack);
}

void mapJson(JsonObject &json, ElementRule &rule) {
  json.required("name", rule.name);
  json.required("at", rule.place);
  mapDomain(json, rule.domain, true);
}

void mapJson(JsonObject &json, Field &field) {
  json.required("kind", field.kind);
  json.required("name", field.name);
  if (hasPlace(field) || json.has("at", false))
    json.required("at", field.place);
  mapDomain(json, field.domain, field.kind == Field::Kind::Number);
  json.required("guess", field.isGuess);
  json.sparse("given", field.isGiven);
  // A named length with no other tie has a key of its own.
  std::vector<Tie> &ties = field.ties;
  if (json.has("length", ties.size() == 1 && !ties[0].name.empty() &&
                             ties[0].measure == Tie::Measure::Length)) {
    ties.resize(1);
    json.required("length", ties[0]);
  } else {
    json.sparse("ties", ties);
  }
  json.sparse("element_size", field.elementSize, 1);
  json.sparse("storage", field.storage, Field::Storage::Borrowed);
  json.sparse("stop", field.stop, Field::Stop::Never);
  json.sparse("relations", field.relations);
  json.sparse("elements", field.elementRules);
  json.sparse("observed", field.isObserved);
  json.sparse("lead", field.lead);
  json.sparse("least_room", field.leastRoom);
  json.sparse("path", field.path);
  json.sparse("words", field.words);
  json.sparse("kept", field.keptArguments);
  if (field.kind == Field::Kind::Pieces)
    json.nested("results", [&](JsonObject results) {
      Feeding &feeding = field.feeding;
      results.required("bits", feeding.bits);
      results.required("least", feeding.least);
      results.required("most", feeding.most);
      results.sparse("length", feeding.returnsLength);
      results.sparse("summed", feeding.sumsResults);
    });
}

void mapJson(JsonObject &json, Plan &plan) {
  json.derived("version", planVersion);
  json.nested("point", [&](JsonObject point) {
    point.required("function", plan.function);
    point.required("linkage_name", plan.point.linkageName);
    point.required("local_file", plan.point.localFile);
  });
  json.required("image", plan.imageId);
  json.required("snapshot", plan.snapshot);
  json.choice("until", plan.until.goesOn, {"return", "exit"});
  json.sparse("max_steps", plan.until.steps);
  json.required("arguments", plan.layout);
  json.nested("limits", [&](JsonObject limits) {
    limits.required("timeout_seconds", plan.limits.timeoutSeconds);
    limits.required("memory_mb", plan.limits.memoryMegabytes);
    if (limits.has("out_of_memory", plan.limits.returnsNull))
      limits.choice("out_of_memory", plan.limits.returnsNull,
                    {"finding", "null"});
  });
  json.sparse("inner", plan.isInner);
  json.sparse("undefined", plan.checksUndefined);
  json.sparse("unoptimised", plan.isUnoptimised);
  json.sparse("finding", plan.soughtFinding);
  json.sparse("failing_allocation", plan.failingAllocation);
  if (json.has("drivers", plan.drivers != nullptr)) {
    auto drivers = std::make_shared<synthesis::Drivers>(
        plan.drivers ? *plan.drivers : synthesis::Drivers());
    json.required("drivers", *drivers);
    plan.drivers = drivers;
  }
}

std::string planText(const Plan &plan) { return dump(toJson(plan)); }

Result<Plan> readPlan(const Path &path) {
  const std::string text = INVIVO_TRY(readFile(path, 256 * megabyte));
  try {
    const Json json = parseJson(text);
    if (const int version = json.at("version"); version > planVersion)
      return fail(
          "'{}' has version {}, newer than this invivo's {}; upgrade invivo",
          path.string(), version, planVersion);
    Plan plan = fromJson<Plan>(json);
    checkPlan(plan);
    return plan;
  } catch (const std::exception &problem) {
    return fail("'{}' is not a valid plan ({}); restore it, or remove it to "
                "have one inferred",
                path.string(), problem.what());
  }
}

} // namespace invivo
