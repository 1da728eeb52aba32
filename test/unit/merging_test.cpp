#include "test/support/catch.h"
#include "tools/engine/jobs/merge/merge.h"
#include "tools/model/formats/campaign_files.h"

namespace invivo::merging {

namespace {

struct Folder {
  Summary summary;
  StoredSchedule stored;
};

/// A campaign that has fuzzed `function` alone, and reached that line of a.c.
Folder campaignOn(const std::string &function, std::uint32_t line,
                  std::uint64_t executions) {
  Folder folder;
  folder.summary.points = {{.function = function,
                            .executions = executions,
                            .corpusFolder = "corpus/" + function}};
  folder.summary.merged[function] = {
      .executions = executions, .points = {{"corpus/" + function, executions}}};
  folder.stored.total = {{"a.c", {1, 2, 3, 4}}};
  folder.stored.captured = {{"a.c", {1}}};
  folder.stored.points[function].newLines = {{"a.c", {line}}};
  return folder;
}

Folder merged(const std::vector<Folder> &folders) {
  const JobOptions options;
  Merge merge{options};
  for (const Folder &folder : folders) {
    merge.sources.push_back({.summary = folder.summary});
    addSchedule(merge.stored, folder.stored, false);
  }
  mergeSummaries(merge, finishSchedule(merge.stored));
  return {merge.summary, merge.stored};
}

} // namespace

TEST_CASE("a merge adds up executions, and unites lines") {
  const Summary sum =
      merged({campaignOn("f", 2, 10), campaignOn("g", 3, 5)}).summary;
  CHECK(sum.executions == 15);
  CHECK(sum.lines.fuzzed == 3);
  CHECK(sum.lines.total == 4);
}

TEST_CASE("a merge does not depend on order, repeats or grouping") {
  const Folder first = campaignOn("f", 2, 10);
  const Folder second = campaignOn("g", 3, 5);
  const Folder third = campaignOn("h", 3, 1);
  const std::string expected =
      summaryText(merged({first, second, third}).summary);
  CHECK(summaryText(merged({third, first, second, first}).summary) == expected);
  CHECK(summaryText(merged({merged({first, third}), second}).summary) ==
        expected);
}

TEST_CASE("a campaign that has gone on replaces its earlier count") {
  CHECK(merged({campaignOn("f", 2, 10), campaignOn("f", 2, 25)})
            .summary.executions == 25);
}

TEST_CASE(
    "what one campaign has fuzzed or reached is not missing from the whole") {
  Folder first = campaignOn("f", 2, 10);
  first.summary.notFuzzed = {{"g"}, {"h"}};
  first.stored.branches = {{"a.c", "f", 1, 3}, {"a.c", "f", 1, 4}};
  const Folder sum = merged({first, campaignOn("g", 3, 5)});
  REQUIRE(sum.summary.notFuzzed.size() == 1);
  CHECK(sum.summary.notFuzzed[0].function == "h");
  REQUIRE(sum.stored.branches.size() == 1);
  CHECK(sum.stored.branches[0].target == 4);
}

} // namespace invivo::merging
