// lcov.info, findings.sarif and report.html.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <sstream>

namespace invivo::test {
namespace {

/// Whether each line of a file was reached.
std::map<int, bool> linesIn(const Workspace &space, const std::string &lcov,
                            const std::string &file) {
  std::istringstream rows(space.output(fmt::format(
      "sed -n '/^SF:.*{}$/,/^end/s/^DA://p' {} | tr , ' '", file, lcov)));
  std::map<int, bool> lines;
  for (long line = 0, count = 0; rows >> line >> count;)
    lines[static_cast<int>(line)] = count > 0;
  return lines;
}

const std::string library = "lib/my <b>&\"parser\".c";

void fuzzProject(const Workspace &space) {
  space.write(library, space.read("guarded.c"));
  space.expect(
      0, "mkdir .git app; mv host.c app\n"
         "invivo-cc -O2 -I. -DPLANTED=1 lib/*.c app/host.c -o host\n"
         "invivo-capture -o image.ivi --point target -- ./host '</pre><img>'");
  space.write("seeds/trigger", "<script>");
  space.write("seeds/other", "?");
  space.fuzz(1, "--runs 4 --corpus seeds");
}

} // namespace

TEST_CASE("the page shows findings, lines and branches, all as text") {
  const Workspace space("reports");
  fuzzProject(space);
  const std::string page = space.read("out/report.html");
  for (const char *part :
       {"<b>heap-buffer-overflow</b>", "data = &quot;&lt;script&gt;&quot;",
        "lib/my &lt;b&gt;&amp;&quot;parser&quot;.c", "&lt;/pre&gt;&lt;img&gt;",
        "<td><code>target</code>", "<path class=\"curve\"",
        " class=c>  if (size == 0)</span>", " class=g>    return 2;</span>",
        " class=u>  total *= 3;</span>"})
    CHECK_THAT(page, contains(part));
  CHECK_THAT(page, !contains("<script") && !contains("<img") &&
                       !contains("http:") && !contains("https:"));
  // The call and the five lines of its function, before the lone return.
  CHECK(
      space.output(
          R"(grep -o '^<tr><td class="n">[0-9]*' out/report.html | head -2 | grep -o '[0-9]*')") ==
      "6\n1\n");

  space.expect(
      0, "mv out/report.html out/lcov.info out/findings.sarif .; rm image.ivi");
  space.expect(1, "invivo report out");
  space.expect(0, "for file in report.html lcov.info findings.sarif; do cmp "
                  "$file out/$file; done");
  space.write(library, "\n" + space.read(library));
  space.expect(1, "invivo report out");
  CHECK_THAT(space.read("out/report.html"),
             contains("has changed since it was compiled"));
}

TEST_CASE("SARIF has paths relative to the source root") {
  const Workspace space("reports");
  fuzzProject(space);
  const auto locationOf = [&] {
    const Json sarif = Json::parse(space.read("out/findings.sarif"));
    CHECK(sarif["version"] == "2.1.0");
    const Json &results = sarif["runs"][0]["results"];
    REQUIRE(results.size() == 1);
    CHECK(results[0]["ruleId"] == "heap-buffer-overflow");
    return results[0]["locations"][0]["physicalLocation"];
  };
  const std::string name = "my%20%3Cb%3E%26%22parser%22.c";
  CHECK(locationOf()["artifactLocation"] ==
        Json{{"uri", "lib/" + name}, {"uriBaseId", "SRCROOT"}});
  CHECK(locationOf()["region"]["startLine"] ==
        std::stoi(space.output("grep -n here guarded.c")));
  space.expect(1, "invivo report out --source-root lib");
  CHECK(locationOf()["artifactLocation"]["uri"] == name);
}

TEST_CASE("SARIF has the stacks, with a submodule's paths from the checkout "
          "around it") {
  const Workspace space("reports");
  space.write("lib/.git", "gitdir: ../.git/modules/lib\n");
  space.write(".gitmodules", "[submodule \"lib\"]\n\tpath = lib\n");
  fuzzProject(space);
  const auto flows = [&] {
    return Json::parse(
        space.read("out/findings.sarif"))["runs"][0]["results"][0]["codeFlows"];
  };
  CHECK(flows()[0]["message"]["text"] == "heap-buffer-overflow");
  const Json fault =
      flows()[0]["threadFlows"][0]["locations"].back()["location"];
  CHECK(fault["message"]["text"] == "in target");
  CHECK(fault["physicalLocation"]["artifactLocation"]["uri"] ==
        "lib/my%20%3Cb%3E%26%22parser%22.c");
  CHECK(fault["physicalLocation"]["region"]["startLine"] ==
        std::stoi(space.output("grep -n here guarded.c")));

  // A checkout that merely lies within another is a root of its own.
  space.expect(0, "rm .gitmodules");
  space.fuzz(1, "--runs 4 --corpus seeds");
  CHECK_THAT(space.read("out/findings.sarif"), contains("\"uri\": \"my%20"));
}

TEST_CASE("a folder that is no campaign's is refused") {
  const Workspace space;
  CHECK_THAT(space.expect(2, "invivo report .").err,
             contains("holds no summary.json"));
  space.write("summary.json", "{\"version\": 1");
  CHECK_THAT(space.expect(2, "invivo report .").err, contains("is damaged"));
  CHECK_THAT(space.expect(2, "invivo report . --source-root none").err,
             contains("is not a folder"));
}

TEST_CASE("genhtml takes lcov.info, and llvm-cov agrees with it") {
  const Workspace space("reports");
  space.expect(0, "cp /usr/include/stb/stb_c_lexer.h .\n"
                  "invivo-cc -O2 lexer.c lexer_host.c -o host\n"
                  "invivo-capture -o image.ivi --point target -- ./host");
  const Json summary = space.fuzz(0, "--runs 3000");
  CHECK_THAT(
      space.output("genhtml -o pages out/lcov.info"),
      contains(fmt::format("({} of {} lines)",
                           summary["coverage"]["lines_fuzzed"].get<int>(),
                           summary["coverage"]["lines_total"].get<int>())));
  space.expect(0, "clang -fprofile-instr-generate -fcoverage-mapping lexer.c "
                  "lexer_host.c -o native\n"
                  "./native out/corpus/target/*\n"
                  "llvm-profdata merge default.profraw -o profile\n"
                  "llvm-cov export --format lcov native --instr-profile "
                  "profile >native.info");
  const auto ours = linesIn(space, "out/lcov.info", "stb_c_lexer.h");
  const auto theirs = linesIn(space, "native.info", "stb_c_lexer.h");
  const auto reached =
      std::ranges::count_if(ours, [](auto line) { return line.second; });
  CHECK(reached > 100);
  CHECK(reached < static_cast<long>(ours.size()));
  const auto differing = std::ranges::count_if(ours, [&](auto line) {
    return theirs.contains(line.first) && theirs.at(line.first) != line.second;
  });
  CHECK(100 * differing <= 3 * static_cast<long>(ours.size()));
}

} // namespace invivo::test
