#include "test/support/catch.h"
#include "test/support/workspace.h"
#include "tools/model/formats/campaign_files.h"
#include "tools/model/formats/finding_files.h"
#include "tools/model/formats/plan_file.h"

namespace invivo {

namespace {

const Path fixtures = Path(INVIVO_SOURCE_DIR) / "test/fixtures";

/// Every stored file whose name ends so.
std::vector<Path> storedFiles(const std::string &ending) {
  std::vector<Path> files = listFiles(fixtures);
  std::erase_if(files, [&](const Path &file) {
    return !file.string().ends_with(ending);
  });
  REQUIRE_FALSE(files.empty());
  return files;
}

std::string contentOf(const Path &file) {
  return test::valueOf(readFile(file, 64 * megabyte));
}

/// Whatever the stored text says, but for its version, the new one says too.
void checkKeeps(const Path &file, const std::string &written) {
  INFO(file);
  test::Json stored = test::Json::parse(contentOf(file));
  stored.erase("version");
  for (const test::Json &step :
       test::Json::diff(stored, test::Json::parse(written)))
    CHECK(step["op"].get<std::string>() + " " +
              step["path"].get<std::string>() ==
          "add " + step["path"].get<std::string>());
}

} // namespace

TEST_CASE("every stored plan is written again whole, in the newest version") {
  for (const Path &file : storedFiles("plan.json")) {
    const std::string text = planText(test::valueOf(readPlan(file)));
    checkKeeps(file, text);
    CHECK(Json::parse(text)["version"] == 10);
  }
}

TEST_CASE("every stored summary is written again whole") {
  for (const Path &file : storedFiles("summary.json"))
    checkKeeps(file,
               summaryText(test::valueOf(readSummary(file.parent_path()))));
}

TEST_CASE("every stored schedule is written again whole") {
  const test::Workspace space;
  for (const Path &file : storedFiles("schedule.json")) {
    test::valueOf(writeSchedule(
        space.path(""), test::valueOf(readSchedule(file.parent_path()))));
    checkKeeps(file, space.read("schedule.json"));
  }
}

TEST_CASE("every stored finding gives its report again, and has its stacks") {
  for (const Path &file : storedFiles("report.txt")) {
    // That folder does not have its finding's name.
    if (file.parent_path().filename() == "unoptimised")
      continue;
    INFO(file);
    const SavedFinding finding = readStoredFinding(file.parent_path());
    CHECK(reportText(finding) == contentOf(file));
    CHECK(finding.line > 0);
    CHECK(
        std::ranges::count(finding.crash.value_or(Crash()).stacks.at(0).frames,
                           finding.function, &StackFrame::function) > 0);
  }
}

} // namespace invivo
