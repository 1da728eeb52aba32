#include "tools/libinvivo/json.h"

#include "capture/collector/function_names.h"
#include "tools/libinvivo/output_folder.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace invivo {
namespace {

using Json = nlohmann::ordered_json;

constexpr int planVersion = 2;
constexpr int outputVersion = 1;

/// In ASCII, so that it is safe on a terminal too.
std::string dump(const Json &json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

template <class Range, class Convert>
Json arrayOf(const Range &items, Convert convert) {
  Json array = Json::array();
  for (const auto &item : items)
    array.push_back(convert(item));
  return array;
}

/// By Field::Kind.
constexpr std::array<std::string_view, 6> kindNames = {
    "buffer", "string", "file", "stream", "descriptor", "stdin"};

/// The lowest that can hold the plan, so that earlier releases read it too.
int versionOf(const Plan &plan) {
  return plan.until.goesOn || plan.limits.returnsNull ||
                 !std::ranges::all_of(plan.layout, &Field::isInMemory)
             ? 2
             : 1;
}

void addUntil(Json &json, const Until &until) {
  json["until"] = until.goesOn ? "exit" : "return";
  if (until.steps != 0)
    json["max_steps"] = until.steps;
}

Json locationJson(Location location) {
  return {{location.kind == Location::Kind::Register ? "register" : "stack",
           location.index}};
}

Json fieldJson(const Field &field) {
  const bool isBuffer = field.kind == Field::Kind::Buffer;
  Json json = {{"kind", kindNames.at(static_cast<std::size_t>(field.kind))},
               {"name", field.name},
               {"at", locationJson(field.pointer)},
               {"min_size", field.minSize},
               {"max_size", field.maxSize},
               {"guess", field.isGuess}};
  if (field.kind == Field::Kind::StandardInput)
    json.erase("at");
  if (isBuffer)
    json["length"] = {{"name", field.lengthName},
                      {"at", locationJson(field.length)}};
  return json;
}

void require(bool condition, const char *what) {
  if (!condition)
    throw std::out_of_range(what);
}

Location parseLocation(const Json &json) {
  constexpr unsigned argumentRegisters = 6;
  const bool isRegister = json.contains("register");
  const std::uint32_t index = json.at(isRegister ? "register" : "stack");
  require(index < (isRegister ? argumentRegisters : megabyte),
          "an argument's place is out of range");
  return {isRegister ? Location::Kind::Register : Location::Kind::Stack, index};
}

Field parseField(const Json &json) {
  const auto name =
      std::ranges::find(kindNames, json.at("kind").get<std::string>());
  require(name != kindNames.end(), "an unknown kind of argument");
  Field field{.kind = static_cast<Field::Kind>(name - kindNames.begin()),
              .name = json.at("name"),
              .minSize = json.at("min_size"),
              .maxSize = json.at("max_size"),
              .isGuess = json.at("guess")};
  require(field.minSize <= worker::maxInputSize, "min_size is out of range");
  require(field.isInMemory() || field.minSize == 0, "a file has a min_size");
  if (field.kind != Field::Kind::StandardInput)
    field.pointer = parseLocation(json.at("at"));
  if (field.kind == Field::Kind::Buffer) {
    field.lengthName = json.at("length").at("name");
    field.length = parseLocation(json.at("length").at("at"));
  }
  return field;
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
    plan.layout.push_back(parseField(field));
  return plan;
}

Json findingJson(const worker::Finding &finding, const std::string &point) {
  Json json = {{"id", finding.id},     {"kind", finding.kind},
               {"point", point},       {"function", finding.function},
               {"file", finding.file}, {"line", finding.line}};
  if (!finding.doubt.empty())
    json["reason"] = finding.doubt;
  return json;
}

Json savedFindingJson(const SavedFinding &finding) {
  Json json = findingJson(finding, finding.point);
  json["input"] = finding.inputFile;
  json["confirmed"] = finding.isConfirmed;
  return json;
}

Json writingsJson(const ReplayResult &result) {
  Json json = Json::array();
  const auto add = [&](const std::string &path, const std::string &content) {
    json.push_back(
        {{"path", path}, {"bytes", content.size()}, {"sha1", sha1Of(content)}});
  };
  add("/dev/stdout", result.output);
  add("/dev/stderr", result.errors);
  for (const auto &[path, content] : result.files)
    add(path, content);
  return json;
}

Json snapshotJson(const SnapshotDescription &snapshot) {
  const auto argumentJson = [](const ArgumentDescription &argument) {
    return Json{{"name", argument.name},
                {"type", argument.type},
                {"value", argument.value},
                {"fuzzed", argument.isFuzzed}};
  };
  const auto frameJson = [](const StackFrame &frame) {
    return Json{{"function", demangled(frame.function)},
                {"file", frame.file},
                {"line", frame.line},
                {"module", frame.module}};
  };
  const auto descriptorJson = [](const Descriptor &descriptor) {
    return Json{{"number", descriptor.number},
                {"target", descriptor.target},
                {"offset", descriptor.offset}};
  };
  Json json = {{"function", snapshot.function},
               {"file", snapshot.file},
               {"line", snapshot.line},
               {"arguments", arrayOf(snapshot.arguments, argumentJson)},
               {"constraints", snapshot.constraints},
               {"stack", arrayOf(snapshot.callers, frameJson)},
               {"working_folder", snapshot.workingFolder},
               {"descriptors", arrayOf(snapshot.descriptors, descriptorJson)},
               {"memory_bytes", snapshot.memoryBytes},
               {"heap_bytes", snapshot.heapBytes},
               {"heap_blocks", snapshot.heapBlocks},
               {"saved_files", snapshot.savedFiles}};
  if (!snapshot.obstacle.empty())
    json["not_fuzzed"] = snapshot.obstacle;
  return json;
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
  return dump(json);
}

Result<Plan> readPlan(const Path &path) {
  const std::string text = INVIVO_TRY(readFile(path, megabyte));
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

std::string toJson(const Summary &summary) {
  const auto pointJson = [](const PointSummary &point) {
    Json json = {{"function", point.function},
                 {"executions", point.executions},
                 {"corpus", point.corpus},
                 {"corpus_folder", point.corpusFolder},
                 {"constraints", point.constraints}};
    addUntil(json, point.until);
    return json;
  };
  return dump({{"version", outputVersion},
               {"executions", summary.executions},
               {"seconds", std::round(summary.seconds * 1000) / 1000},
               {"seed", summary.seed},
               {"coverage",
                {{"lines_total", summary.lines.total},
                 {"lines_captured", summary.lines.captured},
                 {"lines_fuzzed", summary.lines.fuzzed}}},
               {"points", arrayOf(summary.points, pointJson)},
               {"findings", arrayOf(summary.findings, savedFindingJson)},
               {"doubtful", arrayOf(summary.doubtful, savedFindingJson)},
               {"refused_system_calls", summary.refusedCalls},
               {"unfinished_executions", summary.unfinished},
               {"notes", summary.notes}});
}

std::string toJson(const ImageDescription &image) {
  return dump({{"version", outputVersion},
               {"id", image.id},
               {"bytes", image.fileBytes},
               {"made_by", image.info.toolVersion},
               {"command", image.info.command},
               {"cpu_features", image.info.cpu.features},
               {"snapshots", arrayOf(image.snapshots, snapshotJson)},
               {"source_files", image.sourceFiles},
               {"without_bitcode", image.withoutBitcode}});
}

std::string toJson(const std::vector<ReplayResult> &results) {
  const auto resultJson = [](const ReplayResult &result) {
    Json json = {{"input", result.input}, {"point", result.point}};
    if (result.hostStatus)
      json["host_status"] = *result.hostStatus;
    if (!result.refusedCalls.empty())
      json["refused_system_calls"] = result.refusedCalls;
    if (result.hasWritings)
      json["written"] = writingsJson(result);
    if (!result.finding) {
      json["ending"] = result.ending;
      return json;
    }
    json[result.finding->doubt.empty() ? "finding" : "doubtful"] =
        findingJson(*result.finding, result.point);
    json["report"] = result.finding->report;
    return json;
  };
  Json json = {{"version", outputVersion},
               {"replays", arrayOf(results, resultJson)}};
  if (const auto status =
          results.size() == 1 ? results.front().hostStatus : std::nullopt)
    json["host_status"] = *status;
  return dump(json);
}

} // namespace invivo
