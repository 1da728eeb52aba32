// Functions that the host never called are fuzzed through synthesized drivers.
#include "test/support/catch.h"
#include "test/support/marked_lines.h"

namespace invivo::test {
namespace {

void captureWith(const Workspace &space, const std::string &build,
                 const std::string &point = "handleSize",
                 const std::string &host = "owner.c") {
  space.expect(0, fmt::format("invivo-cc -O2 -c handle.c {}\n"
                              "invivo-c++ -O2 {} handle.o {}.o -o host\n",
                              host, build, host.substr(0, host.size() - 2)) +
                      "invivo-capture -o image.ivi --point " + point +
                      " -- ./host\nrm host");
}

std::string asC(const std::string &files) {
  return "-x c " + files + " -x none";
}

/// Returns the summary with the bug, whose `out` stays. `rules` are those of
/// the correct twin's doubtful crashes.
Json checkTwins(const Workspace &space, const std::string &file,
                const std::string &options, const Values &rules = {}) {
  const std::string build =
      file.ends_with(".c") ? asC(file) : "-std=c++20 " + file;
  captureWith(space, build);
  const Json doubtful = space.fuzz(0, options)["doubtful"];
  CHECK(doubtful.is_array());
  CHECK(each(doubtful, "rule") == rules);
  captureWith(space, "-DPLANTED=1 " + build);
  Json summary = space.fuzz(1, options);
  CHECK(placesOf(summary["findings"]) == markedIn(space, file));
  return summary;
}

std::map<std::string, std::string> reasonsIn(const Json &list,
                                             const char *key) {
  std::map<std::string, std::string> reasons;
  for (const Json &entry : list)
    reasons[entry[key]] = entry["reason"];
  return reasons;
}

std::map<std::string, Json> keptIn(const Json &summary) {
  std::map<std::string, Json> kept;
  for (const Json &driver : summary["drivers"]["kept"])
    kept[driver["function"]] = driver;
  return kept;
}

} // namespace

TEST_CASE("an uncalled function gets the host's handle") {
  const Workspace space("synthesis");
  const std::string request = GENERATE("handleLoad", "auto");
  const Json finding =
      checkTwins(space, "real_handle.c",
                 "--runs 100000 --synthesize " + request)["findings"][0];
  CHECK(finding["synthesized"] == true);
  CHECK(finding["point"] == "handleLoad");
  const std::string report = space.output("cat out/findings/*/report.txt");
  CHECK_THAT(report, contains("memcpy(data1, \"Q\\020\", 2);\n"
                              "    handleLoad(handle, data1, 2);\n"));
  CHECK(space.output("cat out/findings/*/arguments/1-data") == "Q\020");
  CHECK_THAT(space.read("out/findings.sarif"),
             contains("a synthesized call of"));
  CHECK(space.expect(1, "invivo replay image.ivi out/findings/*/input").out ==
        report);
}

TEST_CASE("the result of the captured call is an object too") {
  const Workspace space("synthesis");
  captureWith(space, "-DPLANTED=1 " + asC("real_handle.c"), "handleOpen");
  space.fuzz(1, "--runs 100000 --synthesize handleLoad");
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("after the captured call of handleOpen") &&
                 contains("handleLoad(result, "));
}

TEST_CASE("fields and globals lead to objects") {
  const Workspace space("synthesis");
  checkTwins(space, "other_objects.c", "--runs 100000 --synthesize auto");
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("partSet(handle->part, 4);") &&
                 contains("registryCount(registry, \"#8\");"));
}

TEST_CASE("an object may be allocated without all of its last array") {
  const Workspace space("synthesis");
  checkTwins(space, "open_ended.c", "--runs 2000 --synthesize matchesAt");
}

TEST_CASE(
    "a report shows an output that is passed by the address of a cursor") {
  const Workspace space("synthesis");
  checkTwins(space, "output_cursor.c", "--runs 20000 --synthesize handleEmit");
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("void *out1 = calloc(1, ") && contains("*out2 = out1;") &&
                 contains("handleEmit(handle, out2, outSize1, "));
}

TEST_CASE("a nested struct is built as it is read, and its crash is doubtful") {
  const Workspace space("synthesis");
  const std::string options = "--runs 200000 --synthesize settingsApply";
  captureWith(space, asC("nested_struct.c"));
  CHECK(space.fuzz(0, options)["doubtful"] == Json::array());

  captureWith(space, "-DPLANTED=1 " + asC("nested_struct.c"));
  const Json summary = space.fuzz(0, options);
  REQUIRE(placesOf(summary["doubtful"]) == markedIn(space, "nested_struct.c"));
  CHECK(summary["doubtful"][0]["rule"] == "invented-object");
  CHECK(keptIn(summary)["settingsApply"]["invents"] == true);
  const std::string report = space.output("cat out/doubtful/*/report.txt");
  CHECK_THAT(report, contains("+ 8) = invented2;") &&
                         contains("= return_zero;") &&
                         contains("settingsApply(invented1);"));
  CHECK(space.output("invivo replay image.ivi out/doubtful/*/input") == report);
}

TEST_CASE("invented memory keeps what was written there, and holds strings") {
  const Workspace space("synthesis");
  captureWith(space, asC("lazy_order.c"));
  CHECK(placesOf(space.fuzz(
            0, "--runs 100000 --synthesize recordCheck")["doubtful"]) ==
        markedIn(space, "lazy_order.c"));
}

TEST_CASE("a bug that takes two calls in order is found") {
  const Workspace space("synthesis");
  const std::string request = GENERATE("handleAppend", "auto");
  checkTwins(space, "two_calls.c", "--runs 100000 --synthesize " + request);
  const std::string report = space.output("cat out/findings/*/report.txt");
  CHECK(report.find("handleAppend(handle, ",
                    report.find("handleCompact(handle);")) !=
        std::string::npos);
}

TEST_CASE("a pointer that one call leaves dangling for the next is found") {
  const Workspace space("synthesis");
  checkTwins(space, "dangling.c", "--runs 2000 --synthesize auto");
}

TEST_CASE("an object that was released or taken over is never used again") {
  const Workspace space("synthesis");
  captureWith(space, asC("ownership.c"));
  const Json summary = space.fuzz(0, "--runs 100000 --synthesize auto");
  CHECK(summary["doubtful"] == Json::array());
  auto kept = keptIn(summary);
  CHECK(kept["itemDiscard"]["fates"] == Json{{"item", "released"}});
  CHECK(kept["listBurn"]["fates"] == Json{{"list", "released"}});
  CHECK(kept["listAdopt"]["fates"] == Json{{"item", "taken_over"}});
  CHECK(kept["listSum"]["fates"] == Json::object());
  // So the calls were made, a list with items in it burnt among them.
  CHECK(space.output("sed -n '/ownership.c/,/end_of/p' out/lcov.info | "
                     "grep -c '^DA:.*,0$' || true") == "0\n");
}

TEST_CASE("what a function compares an argument with is tried") {
  const Workspace space("synthesis");
  checkTwins(space, "constants.c", "--runs 300 --synthesize handleControl");
}

TEST_CASE("a callback is one of the host's, or a harmless one") {
  const Workspace space("synthesis");
  captureWith(space, asC("callback.c"), "handleSize", "visitor.c");
  const Json summary = space.fuzz(0, "--runs 2000 --synthesize auto");
  CHECK(keptIn(summary).contains("handleLog"));
  CHECK(summary["doubtful"][0]["rule"] == "made-up-argument");
  CHECK(placesOf(summary["doubtful"]) == markedIn(space, "callback.c"));
  CHECK_THAT(space.output("cat out/doubtful/*/report.txt"),
             contains("handleVisit(handle, answer);"));
}

TEST_CASE("calls against a contract give no finding, and each says why") {
  const Workspace space("synthesis");
  captureWith(space, asC("contracts.c"));
  const std::string shown =
      space.output("invivo-jit-fuzz image.ivi -o out --seed 1 --runs 400000 "
                   "--synthesize auto");
  CHECK_THAT(shown, contains("doubtful, by rule") &&
                        contains(" data-format, such as "));
  const Json summary = Json::parse(space.read("out/summary.json"));
  std::map<std::string, Values> rules;
  for (const Json &crash : summary["doubtful"]) {
    rules[crash["point"]].insert(crash["rule"].get<std::string>());
    CHECK(!crash["remedy"].get<std::string>().empty());
  }
  for (const auto &[function, rule] : {std::pair{"slotAt", "unchecked-number"},
                                       {"escape", "assumed-size"},
                                       {"quote", "assumed-size"},
                                       {"checkName", "precondition"},
                                       {"secondCharacter", "data-format"},
                                       {"prefixSize", "data-format"},
                                       {"lastSample", "unchecked-number"},
                                       {"lastCount", "unchecked-number"},
                                       {"sumCounts", "unchecked-number"},
                                       {"describe", "null-argument"},
                                       {"sumPairs", "data-format"},
                                       {"sumTriples", "data-format"},
                                       {"lastWord", "data-format"},
                                       {"putCodes", "data-format"},
                                       {"tally", "unchecked-number"},
                                       {"measure", "data-format"},
                                       {"unpack", "data-format"},
                                       {"repeat", "made-up-argument"},
                                       {"recall", "made-up-argument"},
                                       {"pageEnd", "assumed-size"},
                                       {"reserve", "requested-memory"},
                                       {"keyUnchecked", "unchecked-name"},
                                       {"partOffset", "object-pairing"},
                                       {"firstByte", "call-order"},
                                       {"decodeChecked", "inner-function"}}) {
    INFO(function << ": " << summary["doubtful"].dump(2));
    CHECK(rules[function].contains(rule));
  }
  // As its remedy says.
  CHECK(
      space.fuzz(
          1,
          "--runs 30000 --synthesize decodeChecked")["findings"][0]["point"] ==
      "decodeChecked");
}

TEST_CASE("bugs that come near to breaking a contract are findings") {
  const Workspace space("synthesis");
  checkTwins(space, "near_misses.c", "--runs 60000 --synthesize auto");
}

TEST_CASE("what crashes in the trial is judged, however short the campaign") {
  const Workspace space("synthesis");
  checkTwins(space, "looks_ahead.c", "--runs 20 --synthesize escapeOf");
}

TEST_CASE("an object that is made with a dangling pointer is a finding") {
  const Workspace space("synthesis");
  checkTwins(space, "born_dangling.c", "--runs 10000 --synthesize auto");
}

TEST_CASE("a call that has succeeded is not taken to have failed") {
  const Workspace space("synthesis");
  checkTwins(space, "success.c", "--runs 20000 --synthesize auto");
}

TEST_CASE(
    "a fault in a release is a finding, and one outside the headers not") {
  const Workspace space("synthesis");
  checkTwins(space, "offered.c", "--runs 10000 --synthesize auto",
             {"inner-function"});
}

TEST_CASE("an assertion on what an earlier call parsed is a finding") {
  const Workspace space("synthesis");
  checkTwins(space, "parsed_assertion.c", "--runs 20000 --synthesize auto",
             {"precondition"});
}

TEST_CASE("an index is a function's to check if it checks its object") {
  const Workspace space("synthesis");
  const std::string options = "--runs 5000 --synthesize auto";
  const std::string build =
      GENERATE("-DCOUNT=2 ", "-DCOUNT=0 ") + asC("forgotten_index.c");
  captureWith(space, build);
  CHECK(space.fuzz(0, options)["doubtful"].empty());
  captureWith(space, "-DPLANTED=1 " + build);
  CHECK(space.fuzz(1, options)["findings"].size() == 1);
}

TEST_CASE("an index is a function's to check if its siblings do, or it does at "
          "one end") {
  const Workspace space("synthesis");
  const auto [file, forgets, trusts] =
      GENERATE(table<std::string, std::string, Values>(
          {{"sibling_index.c", "slotIsSet", {"slotPeek", "slotSwap"}},
           {"upper_bound.c", "slotBelow", {"slotOrLast"}},
           {"index_and_part.c", "slotCopy", {}},
           {"walked_index.c", "linkValue", {}}}));
  INFO(file);
  const std::string options = "--runs 5000 --synthesize auto";
  captureWith(space, asC(file));
  CHECK(each(space.fuzz(0, options)["doubtful"], "point") == trusts);
  captureWith(space, "-DPLANTED=1 " + asC(file));
  CHECK(each(space.fuzz(1, options)["findings"], "point") == Values{forgets});
}

TEST_CASE("an index is unchecked though it leads into memory with no guards") {
  const Workspace space("synthesis");
  checkTwins(space, "wide_table.c", "--runs 5000 --synthesize auto",
             {"unchecked-number"});
}

TEST_CASE("objects that are made apart may be used together") {
  const Workspace space("synthesis");
  checkTwins(space, "independent.c", "--runs 10000 --synthesize auto",
             {"object-pairing"});
}

TEST_CASE("an option does not excuse what some data do behind it") {
  const Workspace space("synthesis");
  checkTwins(space, GENERATE("mode_of_data.c", "named_mode.c"),
             "--runs 5000 --synthesize auto");
}

TEST_CASE("an assertion after a long parse is a finding") {
  const Workspace space("synthesis");
  checkTwins(space, "parsing_assertion.c", "--runs 20000 --synthesize auto");
}

TEST_CASE("a call that fails may have taken its object over") {
  const Workspace space("synthesis");
  captureWith(space, asC("handed_over.c"));
  CHECK_THAT(space.fuzz(0, "--runs 20000 --synthesize auto")["doubtful"].dump(),
             contains("may have been taken over"));
}

TEST_CASE("calls in an order that is not allowed give no finding") {
  const Workspace space("synthesis");
  captureWith(space, asC("protocols.c"));
  const Json summary = space.fuzz(0, "--runs 100000 --synthesize auto");
  auto reasons = reasonsIn(summary["doubtful"], "point");
  CHECK_THAT(reasons["stackTop"], contains("no data of its own"));
  CHECK(reasons.contains("streamMix"));
  CHECK_THAT(reasons["digestUpdate"], contains("cannot be called twice"));
  CHECK_THAT(reasons["wideScan"], contains("asks for a"));
  // Its object is never used once it has failed.
  CHECK(!reasons.contains("tableLookUp"));
  CHECK(keptIn(summary).contains("tableLookUp"));
}

TEST_CASE("drivers that cannot run are dropped, with the reason") {
  const Workspace space("synthesis");
  captureWith(space, asC("unfit.c"));
  const Json summary = space.fuzz(0, "--runs 500 --synthesize auto");
  auto reasons = reasonsIn(summary["drivers"]["dropped"], "function");
  CHECK(reasons.size() == 4);
  CHECK_THAT(reasons["neverEnds"], contains("hangs on trivial input"));
  CHECK_THAT(reasons["leaves"], contains("the call exited"));
  CHECK_THAT(reasons["doesNothing"], contains("reaches nothing"));
  CHECK_THAT(reasons["sum"], contains("variable arguments"));
  const auto kept = keptIn(summary);
  CHECK(kept.contains("works"));
  CHECK(kept.contains("useLate"));
  CHECK(summary["drivers"]["tried"] == kept.size() + reasons.size());
  CHECK_THAT(space.read("out/report.html"),
             contains("Dropped <code>sum</code>"));
  CHECK_THAT(
      space.expect(2, "invivo-jit-fuzz image.ivi --runs 9 --synthesize leaves")
          .err,
      contains("dropped the driver of 'leaves': "));
}

TEST_CASE("methods, containers, files and crowded calls get their arguments") {
  const Workspace space("synthesis");
  checkTwins(space, "shapes.cpp", "--runs 400000 --synthesize auto");
  CHECK_THAT(space.output("cat out/findings/*/report.txt"),
             contains("new (object1) Square(") &&
                 contains("object1->label(\"box\");"));
}

TEST_CASE("a function that the linker dropped, or a static one, can be named") {
  const Workspace space("synthesis");
  captureWith(space, "-DPLANTED=1 -ffunction-sections -Wl,--gc-sections " +
                         asC("dropped.c dropped_callee.c private.c"));
  CHECK(
      placesOf(space.fuzz(
          1,
          "--runs 60000 --synthesize lookUp --synthesize peek")["findings"]) ==
      markedIn(space, "dropped.c private.c"));
  CHECK_THAT(
      space.expect(2, "invivo-jit-fuzz image.ivi --runs 9 --synthesize countUp")
          .err,
      contains("that the host never loaded"));
}

TEST_CASE("a synthesized call that hangs on its data is a finding") {
  const Workspace space("synthesis");
  CHECK(checkTwins(
            space, "hang.c",
            "--runs 600 --timeout 0.2 --synthesize handleSkip")["passed_over"]
            .contains("slow-calls"));
}

TEST_CASE("a length in bits is not taken for a buffer's") {
  const Workspace space("synthesis");
  captureWith(space, asC("bit_length.c"));
  CHECK(space.fuzz(0, "--runs 2000 --synthesize handleBits")["executions"] ==
        2000);
}

TEST_CASE("auto also amplifies") {
  const Workspace space("synthesis");
  captureWith(space, asC("real_handle.c"), "handleOpen");
  const Json summary = space.fuzz(0, "--runs 4000 --synthesize auto");
  REQUIRE(summary["points"].size() == 2);
  CHECK(summary["points"][0]["function"] == "handleOpen");
  CHECK(summary["points"][1]["corpus_folder"] == "corpus/auto-synthesized");
  CHECK(summary["points"][1]["executions"] > 0);
  CHECK(keptIn(summary).contains("handleOpen"));
  CHECK(keptIn(summary).contains("handleLoad"));
  CHECK(space.fuzz(0, "--runs 100 --synthesize handleLoad")["points"].size() ==
        1);
}

TEST_CASE("a synthesized finding resumes, repeats, and checks a fix") {
  const Workspace space("synthesis");
  const std::string options = "--runs 100000 --synthesize auto";
  captureWith(space, "-DPLANTED=1 " + asC("two_calls.c"));
  const Json first = space.fuzz(1, options);
  const std::string corpus = space.output("ls out/corpus/*/");
  space.fuzz(1, options + " --jobs 2");
  CHECK(space.fuzz(1, options)["findings"] == first["findings"]);
  CHECK(space.output("ls out/corpus/*/") == corpus);
  space.expect(0, "invivo replay image.ivi $(ls -d "
                  "out/corpus/auto-synthesized/* | head -3)");

  const auto resume = [&](int status) {
    space.expect(status,
                 "invivo-jit-fuzz image.ivi -o out --runs 1 --synthesize auto");
    return Json::parse(space.read("out/summary.json"));
  };
  const Json resumed = resume(1);
  CHECK(resumed["findings"] == first["findings"]);
  CHECK(resumed["drivers"] == first["drivers"]);

  // Another build, with other addresses and files.
  captureWith(space, "-DPLANTED=1 " + asC("ownership.c two_calls.c"));
  space.expect(1, "invivo replay image.ivi out/findings/*/input");
  CHECK(resume(1)["findings"] == first["findings"]);
  captureWith(space, asC("two_calls.c"));
  space.expect(0, "invivo replay image.ivi out/findings/*/input");
  resume(0);
  captureWith(space, "");
  CHECK_THAT(
      space.expect(2, "invivo replay image.ivi out/findings/*/input").err,
      contains("it no longer has 'handle"));
}

TEST_CASE("a misspelt function, or a damaged plan of drivers, is refused") {
  const Workspace space("synthesis");
  captureWith(space, "-DPLANTED=1 " + asC("other_objects.c"));
  CHECK_THAT(
      space.expect(2, "invivo-jit-fuzz image.ivi --synthesize partSit").err,
      contains("no bitcode for a function 'partSit'; did you mean 'partSet'?"));
  const Path input =
      "out" /
      space.fuzz(1, "--runs 3000 --synthesize partSet")["findings"][0]["input"]
          .get<Path>();
  const std::string planFile = input.parent_path() / "plan.json";
  const Json plan = Json::parse(space.read(planFile));
  CHECK(plan["version"] == 10);
  for (const auto &[place, value] :
       {std::pair<std::string, Json>{"/functions/0/arguments/0/type", 99},
        {"/functions/0/arguments/0/kind", "length"},
        {"/functions/0/arguments/1/at", {{"stack", 4096}}},
        {"/functions/0/arguments/1/element_size", 0},
        {"/functions/0/file", 99},
        {"/roots/0/type", 99},
        {"/types/0/links/0",
         {{"kind", "base"}, {"name", ""}, {"offset", 0}, {"type", 0}}},
        {"/types/0/links/0",
         {{"kind", "pointer"},
          {"name", ""},
          {"offset", 1 << 20},
          {"type", 0}}}}) {
    INFO(place);
    Json damaged = plan;
    damaged["drivers"][Json::json_pointer(place)] = value;
    space.write(planFile, damaged.dump());
    CHECK_THAT(space.expect(2, "invivo replay image.ivi " + input.string()).err,
               contains("restore it"));
  }
}

} // namespace invivo::test
