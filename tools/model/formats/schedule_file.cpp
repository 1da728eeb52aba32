#include "tools/model/formats/campaign_files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>

namespace invivo {

namespace {

constexpr int scheduleVersion = 1;
constexpr const char *scheduleName = "schedule.json";

} // namespace

INVIVO_JSON(WaypointLedger::Domain, v.basis, v.best, v.held)
INVIVO_JSON(Milestone, v.seconds, v.lines)

void mapJson(JsonObject &json, SnapshotStats &stats) {
  json.members("turns, rate, credit", stats.slices, stats.rate, stats.credit);
}

void mapJson(JsonObject &json, StoredPoint &point) {
  json.members("plan, snapshots, new_lines, waypoints, only_waypoints",
               point.plan, point.snapshots, point.newLines,
               point.waypoints.domains, point.waypoints.onlyWaypoints);
}

void mapJson(JsonObject &json, StoredSchedule &v) {
  json.derived("version", scheduleVersion);
  json.required("code", v.code);
  json.required("turns", v.slices);
  json.required("points", v.points);
  json.required("lines_captured", v.captured);
  json.required("lines_total", v.total);
  json.members("seconds, history, branches, checksums, source_root, images",
               v.seconds, v.history, v.branches, v.checksums, v.sourceRoot,
               v.images);
}

Result<StoredSchedule> readSchedule(const Path &folder) {
  const Path path = folder / scheduleName;
  if (!isPresent(path))
    return StoredSchedule();
  const std::string text = INVIVO_TRY(readFile(path, 256 * megabyte));
  try {
    const Json json = Json::parse(text);
    if (const int version = json.at("version"); version > scheduleVersion)
      return fail(
          "'{}' has version {}, from a newer invivo; upgrade invivo, or delete "
          "that file, which keeps the corpus and the findings",
          path.string(), version);
    return fromJson<StoredSchedule>(json);
  } catch (const std::exception &problem) {
    return fail("'{}' is damaged ({}); delete it, which keeps the corpus and "
                "the findings",
                path.string(), problem.what());
  }
}

Result<> writeSchedule(const Path &folder, const StoredSchedule &schedule) {
  return writeFile(folder / scheduleName, dump(toJson(schedule), 0));
}

bool isOtherSource(const StoredSchedule &schedule, const std::string &file,
                   std::string_view text) {
  return schedule.checksums.contains(file) &&
         llvm::MD5::hash(llvm::arrayRefFromStringRef(text)).digest() !=
             schedule.checksums.at(file);
}

} // namespace invivo
