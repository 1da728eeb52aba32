#include "tools/libinvivo/json.h"

#include "capture/collector/function_names.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace invivo {
namespace {

using Json = nlohmann::ordered_json;

constexpr int planVersion = 1;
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

Json locationJson(Location location) {
  return {{location.kind == Location::Kind::Register ? "register" : "stack",
           location.index}};
}

Json fieldJson(const Field &field) {
  const bool isBuffer = field.kind == Field::Kind::Buffer;
  Json json = {{"kind", isBuffer ? "buffer" : "string"},
               {"name", field.name},
               {"at", locationJson(field.pointer)},
               {"min_size", field.minSize},
               {"max_size", field.maxSize},
               {"guess", field.isGuess}};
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
  const bool isBuffer = json.at("kind") == "buffer";
  require(isBuffer || json.at("kind") == "string",
          "an unknown kind of argument");
  Field field{.kind = isBuffer ? Field::Kind::Buffer : Field::Kind::String,
              .name = json.at("name"),
              .pointer = parseLocation(json.at("at")),
              .minSize = json.at("min_size"),
              .maxSize = json.at("max_size"),
              .isGuess = json.at("guess")};
  require(field.minSize <= worker::maxInputSize, "min_size is out of range");
  if (isBuffer) {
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
  require(json.at("until") == "return", "'until' is not \"return\"");
  require(plan.limits.areValid(), "a limit is out of range");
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
               {"heap_blocks", snapshot.heapBlocks}};
  if (!snapshot.obstacle.empty())
    json["not_fuzzed"] = snapshot.obstacle;
  return json;
}

} // namespace

std::string toJson(const Plan &plan) {
  return dump({{"version", planVersion},
               {"point",
                {{"function", plan.function},
                 {"linkage_name", plan.point.linkageName},
                 {"local_file", plan.point.localFile}}},
               {"image", plan.imageId},
               {"snapshot", plan.snapshot},
               {"until", "return"},
               {"arguments", arrayOf(plan.layout, fieldJson)},
               {"limits",
                {{"timeout_seconds", plan.limits.timeoutSeconds},
                 {"memory_mb", plan.limits.memoryMegabytes}}}});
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
    return Json{{"function", point.function},
                {"executions", point.executions},
                {"corpus", point.corpus},
                {"corpus_folder", point.corpusFolder},
                {"constraints", point.constraints}};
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
    if (!result.finding) {
      json["ending"] = result.ending;
      return json;
    }
    json[result.finding->doubt.empty() ? "finding" : "doubtful"] =
        findingJson(*result.finding, result.point);
    json["report"] = result.finding->report;
    return json;
  };
  return dump(
      {{"version", outputVersion}, {"replays", arrayOf(results, resultJson)}});
}

} // namespace invivo
