#include "test/support/catch.h"
#include "test/support/workspace.h"
#include "tools/engine/reports/reports.h"
#include "tools/model/formats/campaign_files.h"
#include "tools/model/formats/finding_files.h"

namespace invivo {

namespace {

SavedFinding useAfterFree(const std::string &function = "readName") {
  using Event = CallStack::Event;
  SavedFinding finding{
      {"3fa1c2d9", "heap-use-after-free", function, "/src/parse.c", 12},
      "parse",
      "a.ivi",
      "findings/3fa1c2d9/input",
      true};
  finding.crash = {
      .fault = sandbox::Fault::PoisonedAccess,
      .access = sandbox::Access::Read,
      .address = 0x1004,
      .size = 1,
      .operands = {"0", "0"},
      .badAddress = 0x1004,
      .stacks = {{Event::Fault,
                  false,
                  {{0x10, function, "/src/parse.c", 12, 3}}},
                 {Event::Freed, false, {{0x20, "reset", "/src/parse.c", 30}}},
                 {Event::AllocatedAndFreed,
                  true,
                  {{0x30, "create", "/src/parse.c", 4}}}},
      .objects = {{.range = {0x1000, 0x1010}}},
      .call = {FaultyCall::Kind::Fuzzed,
               "parse",
               "./host",
               {{0, "main", "/src/main.c", 9}},
               {{"size", "2"}},
               {{"data", 1, "", R"("!")"}, {"size", std::nullopt, "1", "2"}}}};
  finding.replayCommand = "invivo replay a.ivi input";
  return finding;
}

FolderResults resultsWith(const SavedFinding &finding) {
  FolderResults results{.folder = "out", .sourceRoot = "/src"};
  (finding.isDoubtful() ? results.summary.doubtful : results.summary.findings)
      .push_back(finding);
  return results;
}

} // namespace

TEST_CASE("a report is drawn from its crash") {
  CHECK(reportText(useAfterFree()) ==
        R"(==invivo==ERROR: heap-use-after-free on address 0x1004
READ of size 1 at 0x1004
    #0 0x10 in readName /src/parse.c:12:3

0x1004 is located 4 bytes inside of 16-byte region [0x1000,0x1010)
freed here:
    #0 0x20 in reset /src/parse.c:30

previously allocated before the capture, by:
    #0 0x30 in create /src/parse.c:4

Fuzzed arguments of parse:
    size = 2

Difference from the captured call:
    data, at byte 1: "!" is inserted
    size: 1 becomes 2

The captured call of parse was made by ./host, from:
    main /src/main.c:9

Its ID is 3fa1c2d9. To replay it, and with --gdb to debug it:
    invivo replay a.ivi input

SUMMARY: invivo: heap-use-after-free /src/parse.c:12 in readName
)");
}

TEST_CASE("an exported target's report has the titles that parsers know") {
  const std::string body = sanitizerBody(useAfterFree());
  CHECK_THAT(body, test::contains("\nfreed by thread T0 here:\n"));
  CHECK_THAT(
      body,
      test::contains(
          "\npreviously allocated by thread T0 here, before the capture:\n"));
}

TEST_CASE("a finding's stored values give its report, even for names that are "
          "not UTF-8") {
  const test::Workspace space;
  const SavedFinding finding = useAfterFree("read\xe9\033[2J");
  for (const auto &[name, content] : filesOf(finding))
    space.write("3fa1c2d9" / name, content);
  // Either file is enough.
  space.write("3fa1c2d9" / Path(GENERATE("report.txt", "finding.json")), "");
  CHECK(reportText(readStoredFinding(space.path("3fa1c2d9"))) ==
        reportText(finding));
}

TEST_CASE("every format shows the same finding") {
  const FolderResults results = resultsWith(useAfterFree());
  CHECK_THAT(
      terminalText(results.summary, "out", {}),
      test::contains("heap-use-after-free in readName at /src/parse.c:12"));
  CHECK_THAT(
      htmlText(results),
      test::contains(
          "<b>heap-use-after-free</b> in <code>readName</code> at parse.c:12"));
  CHECK(Json::parse(summaryText(results.summary))["findings"][0]["line"] == 12);
  const Json result = Json::parse(
      sarifText(results, results.summary.findings))["runs"][0]["results"][0];
  CHECK(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] ==
        "parse.c");
  CHECK(result["properties"]["report"] == reportText(useAfterFree()));
}

TEST_CASE("a doubtful crash is shown with its reason, and is not in SARIF") {
  SavedFinding finding = useAfterFree();
  finding.verdict.doubt = "the host misuses it";
  const FolderResults results = resultsWith(finding);
  CHECK_THAT(reportText(finding),
             test::contains("NOTE: doubtful, because the host misuses it"));
  CHECK_THAT(terminalText(results.summary, "out", {}),
             test::contains("1 doubtful:"));
  CHECK(Json::parse(
            sarifText(results, results.summary.findings))["runs"][0]["results"]
            .empty());
}

TEST_CASE("a function's name stays text in every format") {
  const FolderResults results = resultsWith(useAfterFree("<script>\033[2J"));
  CHECK_THAT(htmlText(results), !test::contains("<script>"));
  for (const std::string &text :
       {htmlText(results), sarifText(results, results.summary.findings),
        summaryText(results.summary), terminalText(results.summary, "out", {})})
    CHECK_THAT(text, !test::contains("\033"));
}

TEST_CASE("lcov counts each line once") {
  FolderResults results{.reached = {{"a.c", {2}}}};
  results.stored.total = {{"a.c", {1, 2}}};
  CHECK(lcovText(results) ==
        "TN:\nSF:a.c\nDA:1,0\nDA:2,1\nLF:2\nLH:1\nend_of_record\n");
}

} // namespace invivo
