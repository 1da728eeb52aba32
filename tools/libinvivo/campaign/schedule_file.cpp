#include "tools/libinvivo/campaign/schedule_file.h"

#include "tools/libinvivo/json_text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>

namespace invivo::worker {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, value, captured, rank, unit, input,
                                   function, file, line)
} // namespace invivo::worker

namespace invivo::campaign {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WaypointLedger::Domain, basis, best, held)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Standing, turns, rate, credit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Milestone, seconds, lines)

namespace {

constexpr int scheduleVersion = 1;
constexpr const char *fileName = "schedule.json";

StoredSchedule fromJson(const nlohmann::json &json) {
  StoredSchedule schedule{json.at("code"), json.at("turns"),
                          json.at("lines_total").get<Lines>(),
                          json.at("lines_captured").get<Lines>()};
  for (const auto &[name, point] : json.at("points").items())
    schedule.points[name] = {
        point.at("plan"),
        point.at("snapshots").get<std::map<std::string, Standing>>(),
        point.at("new_lines").get<Lines>(),
        {point.value("waypoints", WaypointLedger().domains),
         point.value("only_waypoints", Names())}};
  schedule.seconds = json.value("seconds", 0.0);
  schedule.history = json.value("history", schedule.history);
  schedule.checksums = json.value("checksums", schedule.checksums);
  schedule.sourceRoot = json.value("source_root", "");
  schedule.images = json.value("images", schedule.images);
  if (json.contains("branches"))
    for (const auto &branch : json["branches"])
      schedule.branches.push_back({branch.at("file"), branch.at("function"),
                                   branch.at("line"), branch.at("target"),
                                   branch.at("guarded_lines")});
  return schedule;
}

} // namespace

Lines StoredSchedule::reached() const {
  Lines lines = captured;
  for (const auto &[name, point] : points)
    mergeLines(lines, point.newLines);
  return lines;
}

bool StoredSchedule::isOtherSource(const std::string &file,
                                   std::string_view text) const {
  return checksums.contains(file) &&
         llvm::MD5::hash(llvm::arrayRefFromStringRef(text)).digest() !=
             checksums.at(file);
}

Result<StoredSchedule> readSchedule(const Path &folder) {
  const Path path = folder / fileName;
  std::error_code ignored;
  if (!exists(path, ignored))
    return StoredSchedule();
  const std::string text = INVIVO_TRY(readFile(path, 256 * megabyte));
  try {
    const auto json = nlohmann::json::parse(text);
    if (const int version = json.at("version"); version > scheduleVersion)
      return fail(
          "'{}' has version {}, from a newer invivo; upgrade invivo, or "
          "delete that file, which keeps the corpus and the findings",
          path.string(), version);
    return fromJson(json);
  } catch (const nlohmann::json::exception &problem) {
    return fail("'{}' is damaged ({}); delete it, which keeps the corpus and "
                "the findings",
                path.string(), problem.what());
  }
}

Result<> writeSchedule(const Path &folder, const StoredSchedule &schedule) {
  Json points = Json::object();
  for (const auto &[name, point] : schedule.points)
    points[name] = {{"plan", point.plan},
                    {"snapshots", nlohmann::json(point.snapshots)},
                    {"new_lines", point.newLines},
                    {"waypoints", nlohmann::json(point.waypoints.domains)},
                    {"only_waypoints", point.waypoints.onlyWaypoints}};
  const auto branchJson = [](const worker::Branch &branch) {
    return Json{{"file", branch.file},
                {"function", branch.function},
                {"line", branch.line},
                {"target", branch.target},
                {"guarded_lines", branch.guardedLines}};
  };
  const Json json = {{"version", scheduleVersion},
                     {"code", schedule.code},
                     {"turns", schedule.turns},
                     {"points", points},
                     {"lines_captured", schedule.captured},
                     {"lines_total", schedule.total},
                     {"seconds", schedule.seconds},
                     {"history", nlohmann::json(schedule.history)},
                     {"branches", arrayOf(schedule.branches, branchJson)},
                     {"checksums", schedule.checksums},
                     {"source_root", schedule.sourceRoot},
                     {"images", schedule.images}};
  return writeFile(folder / fileName,
                   json.dump(-1, ' ', true, Json::error_handler_t::replace) +
                       '\n');
}

} // namespace invivo::campaign
