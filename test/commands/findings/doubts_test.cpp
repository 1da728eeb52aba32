// What is the host's fault, or that of a wrong constraint, is no finding.
#include "test/support/catch.h"
#include "test/support/marked_lines.h"

namespace invivo::test {
namespace {

void captureHost(const Workspace &space, const std::string &host,
                 const std::string &point) {
  space.expect(0,
               fmt::format("invivo-cc -g -O1 {} document.o -o host\n"
                           "invivo-capture -o image.ivi --point {} -- ./host",
                           host, point));
  for (const std::string trigger : {"!", "#", "?"})
    space.write("seeds/" + trigger, trigger);
}

const std::string toExit = "--runs 50 --corpus seeds --until exit";

void captureParse(const Workspace &space, const std::string &build) {
  space.expect(0, "invivo-cc -O2 " + build +
                      " -o host\n"
                      "invivo-capture -o image.ivi --point parse -- ./host");
}

void checkOnlyDoubt(const Json &summary, const std::string &rule) {
  INFO(summary.dump(2));
  CHECK(each(summary["doubtful"], "rule") == Values{rule});
}

} // namespace

TEST_CASE("a host's misuse is doubtful") {
  const Workspace space("documents");
  space.expect(0, "invivo-cc -O1 -c document.c");
  for (const auto &[host, point, rule] :
       {std::tuple{"follows_failure.c", "parse", "unchecked-result"},
        {"passes_failure_on.c", "parse", "unchecked-result"},
        {"allocates_by_status.c", "classify", "unchecked-result"},
        {"ignores_status.c", "parseInto", "ignored-failure"},
        {"reads_after_failure.c", "parseInto", "ignored-failure"},
        {"indexes_by_status.c", "classify", "ignored-failure"},
        {"skips_destroy.c", "parseInto", "host-leak"},
        {"drops_comment.c", "parse", "host-leak"},
        {"keeps_share.c", "parse", "host-leak"},
        {"-DINTO keeps_share.c", "parse", "host-leak"},
        {"leaks_own_block.c", "feed", "host-leak"},
        {"keeps_gift.c", "feed", "host-leak"}}) {
    INFO(host);
    captureHost(space, host, point);
    checkOnlyDoubt(space.fuzz(0, toExit), rule);
  }
}

TEST_CASE("a host that assumes the type of a result gives no finding") {
  const Workspace space("documents");
  space.expect(0, "invivo-cc -O1 -c values.c -o document.o");
  captureHost(space, "assumes_list.c", "parseValue");
  checkOnlyDoubt(space.fuzz(0, toExit), "object-type");
  space.expect(0, "invivo-cc -O1 -DPLANTED=1 -c values.c -o document.o");
  captureHost(space, "assumes_list.c", "parseValue");
  CHECK(space.fuzz(1, toExit)["findings"].size() == 1);
}

TEST_CASE("a name that has to lie in its entry gives no finding") {
  const Workspace space("documents");
  const auto fuzz = [&](const std::string &flags, int status) {
    space.expect(0,
                 "invivo-cc -O1 entries.c walks_entries.c -o host " + flags +
                     "\ninvivo-capture -o image.ivi --point entryOf -- ./host");
    return space.fuzz(status,
                      "--runs 200 --until exit --constraint 'string(name)'");
  };
  checkOnlyDoubt(fuzz("", 0), "moved-buffer");
  CHECK(fuzz("-DPLANTED=1", 1)["findings"].size() == 1);
}

TEST_CASE("the library's leaks and its clean-up after a failure are findings") {
  const Workspace space("documents");
  space.expect(0, "invivo-cc -O1 -c document.c");
  captureHost(space, "careful.c", "parseInto");
  CHECK(space.fuzz(0, toExit)["doubtful"].empty());
  space.expect(0, "invivo-cc -O1 -DPLANTED=1 -c document.c\n"
                  "sed -i 's/ forgotten / leak /; s/ temporary / leak /; "
                  "s/ again / double-free /' document.c");
  captureHost(space, "careful.c", "parseInto");
  const Json summary = space.fuzz(1, toExit);
  CHECK(placesOf(summary["findings"]) == markedIn(space, "document.c"));
  CHECK(summary["doubtful"].empty());
  space.expect(
      0, "for found in out/findings/*; do\n"
         "  cmp $found/report.txt <(invivo replay image.ivi $found/input)\n"
         "done");
}

TEST_CASE("a fault that only a moved buffer has is doubtful") {
  const Workspace space("inference");
  captureParse(space, "known_base.c");
  space.write("seeds/long", "!and longer than the host's");
  checkOnlyDoubt(space.fuzz(0, "--runs 50 --corpus seeds"), "moved-buffer");
}

TEST_CASE("a wrong unit is repaired, and the bug behind it is found") {
  const Workspace space("inference");
  const std::string options = GENERATE(
      "--runs 30000", "--runs 30000 --constraint 'len(pixels) == count'");
  captureParse(space, "bug_behind_units.c");
  const Json twin = space.fuzz(0, options);
  checkOnlyDoubt(twin, "refuted-guess");
  CHECK_THAT(twin["notes"].dump(), contains("counts units of 4 bytes"));
  space.expect(0, "invivo replay image.ivi out/corpus/parse/*");
  captureParse(space, "-DPLANTED=1 bug_behind_units.c");
  CHECK(space.fuzz(1, options)["findings"].size() == 1);
  CHECK(space.output("wc -c <out/findings/*/arguments/pixels") == "4\n");
  space.expect(1, "invivo replay image.ivi out/findings/*/input");
}

TEST_CASE("a refuted bound is repaired, also for a resumed campaign") {
  const Workspace space("inference");
  const auto &[program, constraint] = GENERATE(table<std::string, std::string>(
      {{"precondition.c", "len(data) >= 1"},
       {"unchecked_option.c", "flags(options, 0x0)"}}));
  captureParse(space, program);
  for (int campaign = 0; campaign < 2; ++campaign) {
    const Json summary = Json::parse(space.output(
        "invivo-jit-fuzz image.ivi -o out --seed 1 --runs 20000 --json"));
    CHECK(summary["executions"] == 20000);
    CHECK(summary["doubtful"].size() == 1);
    CHECK_THAT(summary["points"][0]["constraints"].dump(),
               contains(constraint));
  }
}

} // namespace invivo::test
