// One bug is one finding, with a lasting name and a small input.
#include "test/support/catch.h"
#include "test/support/marked_lines.h"

namespace invivo::test {
namespace {

void captureCorpus(const Workspace &space, const std::string &options) {
  space.expect(0,
               "invivo-cc " + options +
                   " points.c memory.c control.c leaks.c calls_all.c -o host\n"
                   "invivo-capture -o image.ivi --point parseBuffer --point "
                   "parseString --point parseFile -- ./host");
}

/// Several ways to each bug, which every point gets.
void writeTriggers(const Workspace &space) {
  for (char name = 'A'; name <= 'Z'; ++name)
    for (const std::string rest : {"!", "!a", "!abcd"})
      space.write(fmt::format("seeds/{}{}", name, rest.size()), name + rest);
}

std::set<std::string> idsOf(const Json &summary) {
  std::set<std::string> ids;
  for (const Json &finding : summary["findings"])
    ids.insert(finding["id"]);
  return ids;
}

const std::string corpusOptions =
    "--runs 1200 --corpus seeds --timeout 0.2 --memory 16";

} // namespace

TEST_CASE(
    "each of a corpus of bugs is one finding, whichever point reaches it") {
  Workspace space("bugs");
  writeTriggers(space);
  captureCorpus(space, "-O2 -DPLANTED=1");
  const Json summary = space.fuzz(1, corpusOptions);
  INFO(summary.dump(2));
  CHECK(summary["points"].size() == 3);
  CHECK(summary["doubtful"].empty());
  Places found = placesOf(summary["findings"]);
  Places planted = markedIn(space, "memory.c control.c leaks.c");
  CHECK(planted.size() == 27);
  CHECK(found.size() == planted.size());
  // A recursion is shown in whichever of its functions the input uses.
  for (Places *places : {&found, &planted})
    CHECK(std::erase_if(*places, [](const std::string &place) {
            return place.ends_with(" stack-overflow");
          }) == 1);
  CHECK(found == planted);

  space.set("INVIVO_TIER", "both");
  CHECK(idsOf(space.fuzz(1, corpusOptions + " --point parseBuffer")) ==
        idsOf(summary));

  // In another folder, at another level and point, with every line moved.
  const Workspace other("bugs");
  writeTriggers(other);
  other.expect(0,
               R"(sed -i 's|$|\n/* A note. */\n|' memory.c control.c leaks.c)");
  captureCorpus(other, "-O0 -DPLANTED=1");
  CHECK(idsOf(other.fuzz(1, corpusOptions + " --point parseFile")) ==
        idsOf(summary));

  captureCorpus(space, "-O2");
  CHECK(space.fuzz(0, corpusOptions)["doubtful"].empty());
}

TEST_CASE("a bug in a template is one finding") {
  const Workspace space("bugs");
  space.write("seeds/odd", "!");
  space.write("seeds/even", "!!");
  space.capture("-O1 -DPLANTED=1 instances.cpp");
  CHECK(space.fuzz(1, "--runs 100 --corpus seeds")["findings"].size() == 1);
  space.capture("-O1 instances.cpp");
  space.fuzz(0, "--runs 100 --corpus seeds");
}

TEST_CASE("writes past one array through one index are one finding") {
  const Workspace space("bugs");
  for (const std::string name : {"w", "q", "k", "v"})
    for (const std::string rest : {"1234", "12345"})
      space.write(fmt::format("seeds/{}{}", name, rest), name + rest);
  space.capture("-O1 -DPLANTED=1 unchecked_index.c");
  CHECK(space
            .expect(1, "invivo replay image.ivi seeds/* | grep ^SUMMARY | "
                       "sort -u | wc -l")
            .out == "8\n");
  CHECK(space.fuzz(1, "--runs 100 --corpus seeds")["findings"].size() == 4);
  space.capture("-O1 unchecked_index.c");
  space.fuzz(0, "--runs 100 --corpus seeds");
}

TEST_CASE("a library's own malloc does not join its leaks into one") {
  const Workspace space("bugs");
  for (const std::string name : {"n", "v", "r", "c"})
    space.write("seeds/" + name, name);
  space.capture("-O1 -DPLANTED=1 own_allocator.c");
  CHECK(placesOf(space.fuzz(1, "--runs 100 --corpus seeds")["findings"]) ==
        markedIn(space, "own_allocator.c"));
  space.capture("-O1 own_allocator.c");
  space.fuzz(0, "--runs 100 --corpus seeds");
}

TEST_CASE("calls through pointers and glibc's macros leave an ID alone") {
  const Workspace space("bugs");
  for (const std::string name : {"1", "2", "3", "!ab", "!abc"})
    space.write("seeds/" + name, name);
  const std::string options = "--runs 20 --corpus seeds";
  space.capture("-O0 -DPLANTED=1 dispatch.c");
  const auto ids = idsOf(space.fuzz(1, options));
  CHECK(ids.size() == 2);
  space.capture("-O2 -DPLANTED=1 dispatch.c");
  CHECK(idsOf(space.fuzz(1, options)) == ids);
  space.capture("-O2 dispatch.c");
  space.fuzz(0, options);
}

TEST_CASE("an accepted leak does not hide another of the same input") {
  const Workspace space("bugs");
  space.write("seeds/both", "!!");
  const std::string options = "--runs 50 --corpus seeds";
  space.capture("-O2 -DPLANTED=1 two_leaks.c");
  const Json first = space.fuzz(1, options)["findings"];
  REQUIRE(first.size() == 1);
  space.write("known.toml", fmt::format("[[accept]]\nid = {}\nreason = 'Old'\n",
                                        first[0]["id"].dump()));
  const Json second =
      space.fuzz(1, options + " --config known.toml")["findings"];
  REQUIRE(second.size() == 1);
  CHECK(second[0]["line"] == first[0]["line"].get<int>() + 1);
  space.expect(0, "cmp out/findings/" + second[0]["id"].get<std::string>() +
                      "/report.txt <(invivo replay image.ivi out/" +
                      second[0]["input"].get<std::string>() + ")");
  space.capture("-O2 two_leaks.c");
  space.fuzz(0, options);
}

TEST_CASE("faults that need a capacity of 0 are one finding") {
  const Workspace space("bugs");
  const auto capture = [&](const std::string &flags) {
    space.expect(0, "invivo-cc no_room.c -o host " + flags +
                        "\ninvivo-capture -o image.ivi --point describe "
                        "--point copy -- ./host");
  };
  for (const char *point : {"describe", "copy"})
    space.expect(0, fmt::format(R"toml(cat >>config.toml <<END
[[point]]
function = "{}"
fuzz = ["name", "out"]
constraints = ["string(name)", "output(out)", "len(out) == capacity"]
END)toml",
                                point));
  const std::string options = "--runs 200 --corpus seeds --config config.toml";
  for (const std::string name : {"", "n1", "y", "x"})
    for (const char capacity : {'\0', '\1', '\2'})
      space.write(fmt::format("seeds/{}-{:d}", name, capacity),
                  name + "\xff<next>\xfe" + capacity);
  for (const std::string level : {"-O0", "-O2"}) {
    capture(level + " -DPLANTED=1");
    CHECK(space
              .expect(1, "invivo replay image.ivi --config config.toml --point "
                         "describe seeds/*-0 | "
                         "grep ^SUMMARY | sort -u | wc -l")
              .out == "3\n");
    std::multiset<std::string> points;
    const Json summary = space.fuzz(1, options);
    for (const Json &finding : summary["findings"])
      points.insert(finding["point"]);
    CHECK(points == std::multiset<std::string>{"copy", "describe"});
  }
  capture("-O2");
  space.fuzz(0, options);
}

TEST_CASE("a finding is minimised twice, and explained by argument") {
  const Workspace space("bugs");
  const auto capture = [&](const std::string &options) {
    space.expect(0,
                 "invivo-cc -O2 -g long_input.c -o host " + options +
                     "\ninvivo-capture -o image.ivi --point parse -- ./host");
  };
  capture("-DPLANTED=1");
  space.write("config.toml", "[[point]]\nfunction = 'parse'\n"
                             "fuzz = ['data', 'size', 'mode', 'unused']\n");
  space.write("seeds/long",
              fmt::format("Many words, a <tag>! and some more{0}\1{0}\1",
                          "\xff<next>\xfe"));
  const Json summary =
      space.fuzz(1, "--runs 4 --corpus seeds --config config.toml");
  const Path folder =
      ("out" / summary["findings"][0]["input"].get<Path>()).parent_path();
  CHECK(space.read(folder / "arguments/data") == "<!");
  CHECK(space.read(folder / "arguments/mode") == "1\n");
  CHECK(space.read(folder / "arguments/unused") == "0\n");
  CHECK(space.read(folder / "nearest-arguments/data") ==
        "Some words, a <tag>!and then some more words.");
  const std::string report = space.read(folder / "report.txt");
  CHECK_THAT(report, contains("    data = \"<!\" (2 bytes)\n    size = 2\n"));
  CHECK_THAT(report, contains("has it too:\n"
                              "    data, at byte 19: \" \" becomes \"!\"\n"
                              "    mode: 0 becomes 1\n\n"));
  CHECK_THAT(report, contains("was made by ./host, from:\n    main "));
  CHECK_THAT(report, contains("The host's own buffer has room after 'data'"));
  const std::string command = "eval \"$(grep -h ' invivo replay ' " +
                              (folder / "report.txt").string() + ")\"";
  CHECK(space.expect(1, command).out == report);
  const std::string nearest =
      "invivo replay image.ivi " + (folder / "nearest-input").string();
  space.expect(1, nearest);
  capture("");
  space.expect(0, command + "\n" + nearest);
}

TEST_CASE("an accepted finding is listed apart, and only a new one fails") {
  const Workspace space("campaign");
  space.capture("-DPLANTED=1 many_bugs.c");
  // The bytes that lead to the first two bugs.
  space.write("first/input", "\x0e\x6d");
  space.write("second/input", "\x0e\xc5\x6d");
  const std::string id =
      space.fuzz(1, "--runs 3 --corpus first")["findings"][0]["id"];
  space.write(
      "known.toml",
      fmt::format("[[accept]]\nid = '{}'\nreason = 'Known since May'\n", id));
  const std::string known = "--runs 4 --config known.toml --corpus first";
  const Json summary = space.fuzz(0, known);
  CHECK(summary["findings"].empty());
  REQUIRE(summary["accepted"].size() == 1);
  CHECK(summary["accepted"][0]["reason"] == "Known since May");
  // GitHub would raise an alert for it.
  CHECK(Json::parse(space.read("out/findings.sarif"))["runs"][0]["results"]
            .empty());
  CHECK(Json::parse(space.read(
            "out/accepted.sarif"))["runs"][0]["results"][0]["suppressions"][0]
                                  ["justification"] == "Known since May");
  space.expect(
      0, "invivo report out\n"
         "invivo replay image.ivi out/findings/*/input --config known.toml");
  // It counts again once the entry is gone.
  space.expect(1, "invivo-jit-fuzz image.ivi -o out --runs 1");
  const Json later = space.fuzz(1, known + " --corpus second");
  CHECK(later["findings"].size() == 1);
  CHECK(later["accepted"].size() == 1);

  for (const auto &[entry, message] :
       {std::pair{"id = '0123abcd'", "say why 0123abcd is accepted"},
        {"id = '0123'\nreason = 'r'", "8 hexadecimal digits"},
        {"id = 12345678\nreason = 'r'", "needs text in quotes"},
        {"id = '0123abcd'\nreasons = 'r'", "did you mean 'reason'"}}) {
    space.write("bad.toml", fmt::format("[[accept]]\n{}\n", entry));
    CHECK_THAT(
        space.expect(2, "invivo-jit-fuzz image.ivi --config bad.toml").err,
        contains("bad.toml:") && contains(message));
  }
}

} // namespace invivo::test
