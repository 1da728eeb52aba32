// invivo export --libfuzzer, and its targets under libFuzzer's flags.
#include "capture/image/image.h"
#include "test/support/catch.h"
#include "test/support/workspace.h"
#include "tools/protocol/payload.h"

namespace invivo::test {
namespace {

class Exported : public Workspace {
public:
  /// Leaves ./target, which is not where it was made, and an input ./trigger.
  explicit Exported(const std::string &build,
                    const std::string &topic = "faults")
      : Workspace(topic) {
    capture("-O1 " + build);
    expect(0, "invivo export --libfuzzer image.ivi -o made; mv made/* .");
    write("trigger", "!");
    // Neither invivo nor its cache is within reach.
    set("PATH", "/usr/bin:/bin");
    set("INVIVO_CACHE", "/dev/null");
  }

  /// The log of a run that must end with `status`.
  std::string log(int status, const std::string &arguments) const {
    return expect(status, "./target " + arguments).err;
  }
};

const std::string overflowing = "-DPLANTED=1 heap_overflow_new.c";

} // namespace

TEST_CASE("an export has a target for each point, laid out as for OSS-Fuzz") {
  const Workspace space("scaling");
  space.write("more/seed", "a seed");
  space.write("words", "\"a word\"\n");
  const Outcome outcome =
      space.expect(0, "invivo-cc two_parsers*.c -o host; invivo-capture -o "
                      "image.ivi -- ./host\n"
                      "invivo export --libfuzzer image.ivi -o out --corpus "
                      "more --dict words --json");
  CHECK_THAT(outcome.err, contains("holds the captured program's memory"));
  CHECK(Json::parse(outcome.out)["targets"].size() == 2);
  CHECK(space.output("ls -AF out | xargs") ==
        "parseFirst* parseFirst.dict parseFirst.options "
        "parseFirst_seed_corpus.zip "
        "parseSecond* parseSecond.dict parseSecond.options "
        "parseSecond_seed_corpus.zip\n");
  CHECK(space.read("out/parseFirst.options") ==
        "[libfuzzer]\nmax_len = 4096\n");
  CHECK(space.output("unzip -q out/parseSecond_seed_corpus.zip -d seeds; grep "
                     "-h '' seeds/* | sort") == "a seed\nthere\n");
  CHECK(space.output("llvm-readelf -l out/parseFirst | grep -c -e INTERP -e "
                     "DYNAMIC || true") == "0\n");
  // What ClusterFuzz, OSS-Fuzz and CASR look for.
  CHECK_THAT(space.output("llvm-nm out/parseFirst"),
             contains(" LLVMFuzzerTestOneInput") && contains(" __asan"));
  const std::string log =
      space
          .expect(0, "cd out; env -i ./parseFirst -seed=1337 -runs=4 "
                     "-dict=parseFirst.dict -rss_limit_mb=2560 -timeout=25")
          .err;
  CHECK_THAT(log,
             contains("Done 4 runs") && contains("Dictionary: 1 entries") &&
                 contains("inline 8-bit counters") && !contains("WARNING"));

  CHECK_THAT(space.expect(2, "strip out/parseFirst; out/parseFirst").err,
             contains("no whole snapshot"));
  CHECK_THAT(space.expect(2, "invivo export image.ivi -o out").err,
             contains("--libfuzzer"));
  CHECK_THAT(
      space
          .expect(
              2,
              "invivo export --libfuzzer image.ivi -o out --point parseThird")
          .err,
      contains("parseThird"));
}

TEST_CASE("a target finds its bug, saves it, repeats it and minimises it") {
  const Exported space(overflowing);
  const std::string log = space.log(
      1, "-seed=1 -runs=20000 -artifact_prefix=found- -print_final_stats=1");
  CHECK_THAT(
      log,
      contains(
          "==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x") &&
          contains("\nWRITE of size 1 at 0x") &&
          contains("allocated by thread T0 here:") &&
          contains("SUMMARY: AddressSanitizer: heap-buffer-overflow") &&
          contains("Test unit written to found-crash-") &&
          contains("stat::number_of_executed_units"));
  CHECK_THAT(space.log(1, "-runs=100 found-crash-*"),
             contains("heap-buffer-overflow"));
  CHECK_THAT(space.log(1, "-close_fd_mask=3 trigger"),
             contains("heap-buffer-overflow"));
  CHECK_THAT(space.log(0, "host.c"), contains("Executed host.c"));
  space.expect(77, "ASAN_OPTIONS=symbolize=0:exitcode=77 ./target trigger");
  space.expect(134, "ASAN_OPTIONS=abort_on_error=1 ./target trigger || exit");
  space.log(1, "-seed=1 -runs=20000 -exact_artifact_path=exact");
  CHECK(space.read("exact").starts_with('!'));

  space.write("long", "!and much more after that");
  space.expect(0,
               "ASAN_OPTIONS=dedup_token_length=3 ./target -minimize_crash=1 "
               "-seed=1 -runs=2000 -exact_artifact_path=least long");
  CHECK(space.read("least") == "!");
  // Without randomisation, its stack is where the snapshot's would be.
  space.expect(1, "setarch -R ./target trigger");
}

TEST_CASE("a correct target fills a corpus, merges it, forks and stops") {
  const Exported space("many_bugs.c", "campaign");
  const auto countIn = [&](const std::string &folder) {
    return std::stoi(space.output("ls " + folder + " | wc -l"));
  };
  CHECK_THAT(space
                 .expect(0, "mkdir first second merged forked; ./target "
                            "-seed=1 -runs=30000 -max_len=20 first")
                 .err,
             contains("Done 30000 runs"));
  CHECK(countIn("first") > 3);
  CHECK(space.output("find first -size +20c -type f").empty());
  space.log(0, "-seed=1 -runs=30000 -max_len=20 second");
  CHECK(space.output("ls first") == space.output("ls second"));

  space.expect(0, "for i in {1..20}; do echo same $i >second/$i; done");
  CHECK_THAT(space.log(0, "-merge=1 merged first second"),
             contains("MERGE-OUTER: successful in 1 attempt"));
  CHECK(countIn("merged") < countIn("second") - 15);
  const auto edgesOf = [&](const std::string &folder) {
    return space.output("./target -runs=0 " + folder +
                        " 2>&1 | grep -oP 'INITED cov: \\d+'");
  };
  CHECK(edgesOf("merged") == edgesOf("second"));

  CHECK_THAT(space.log(0, "-help=1"), contains("minimize_crash"));
  space.log(0, "-jobs=2 -workers=2 -runs=100");
  space.log(0, "-fork=2 -seed=1 -runs=1 forked");
  CHECK(countIn("forked") > 0);
  CHECK_THAT(
      space
          .expect(
              72,
              "./target 2>log & until grep -q INITED log; do sleep 0.05; done\n"
              "kill -TERM $!; wait $! || { status=$?; cat log >&2; exit "
              "$status; }")
          .err,
      contains("run interrupted"));
}

TEST_CASE("a target's crashes survive -fork and -merge") {
  const Exported space(overflowing);
  CHECK_THAT(space.expect(1, "./target -fork=1 -seed=1 -runs=100000").err,
             contains("heap-buffer-overflow"));
  CHECK(space.output("head -qc1 crash-*") == "!");
  space.expect(0, "mkdir all kept; cp trigger host.c all; ./target -merge=1 "
                  "kept all; cmp host.c kept/*");
}

TEST_CASE("a target reports each kind as libFuzzer and the sanitizers do") {
  struct Kind {
    std::string program;
    int status = 0;
    std::string artifact;
    std::vector<std::string> wording;
  };
  const Kind kind = GENERATE(values<Kind>(
      {{"null_pointer.c",
        1,
        "crash",
        {"AddressSanitizer: SEGV on unknown address 0x0000",
         "memory access.\n    #0 0x"}},
       {"use_after_free_old.c",
        1,
        "crash",
        {"AddressSanitizer: heap-use-after-free on address",
         "freed by thread T0 here:"}},
       {"double_free_new.c",
        1,
        "crash",
        {"AddressSanitizer: attempting double-free on 0x"}},
       {"assertion.c",
        77,
        "crash",
        {"assertion.c:7: target: Assertion `",
         "libFuzzer: deadly signal\n    #0 0x"}},
       {"recursion.c",
        1,
        "crash",
        {"AddressSanitizer: stack-overflow on address 0x"}},
       {"endless_loop.c",
        70,
        "timeout",
        {"libFuzzer: timeout after ", " seconds\n    #0 0x"}},
       {"huge_allocation.c", 71, "oom", {"libFuzzer: out-of-memory (malloc("}},
       {"lost_block.c",
        77,
        "leak",
        {"LeakSanitizer: detected memory leaks",
         "Direct leak of 24 byte(s) in 1 object(s)"}}}));
  INFO(kind.program);
  const std::string limits = "-timeout=1 -malloc_limit_mb=16 ";
  const std::string topic = kind.artifact == "leak" ? "scaling" : "faults";
  const Exported space("-DPLANTED=1 " + kind.program, topic);
  const std::string log =
      space.log(kind.status, limits + "-seed=1 -runs=20000");
  for (const std::string &words : kind.wording)
    CHECK_THAT(log, contains(words) && contains("/" + kind.program + ":") &&
                        !contains("\n    ...\n"));
  space.log(kind.status, limits + kind.artifact + "-*");
  if (kind.artifact == "leak")
    space.log(0, "-detect_leaks=0 trigger");
  Exported("-DPLANTED=0 " + kind.program, topic)
      .log(0, limits + "-seed=1 -runs=3000");
}

TEST_CASE("a target's limit on memory leaves out its snapshot") {
  // libFuzzer looks once a second.
  Exported("large_heap.c", "scaling")
      .log(0, "-rss_limit_mb=100 -max_total_time=1 -seed=1");
}

TEST_CASE("a target has the liveliest snapshot, and minimises two arguments") {
  const Workspace space("scaling");
  const int planted = GENERATE(1, 0);
  space.write("long", "<some words between them>");
  space.expect(
      planted,
      fmt::format("invivo-cc -DPLANTED={} host.c two_states.c -o host\n"
                  "invivo-capture -o image.ivi --point parse -- sh -c "
                  "'REFUSES=1 ./host; ./host'\n"
                  "invivo export --libfuzzer image.ivi -o . "
                  "--constraint='string('{{text,mode}}')'\n./parse long",
                  planted));
  if (planted == 1)
    CHECK(space.output("./parse -minimize_crash=1 -seed=1 -runs=5000 "
                       "-exact_artifact_path=least long; cat least") == "<>");
}

TEST_CASE("a target passes over an accepted finding") {
  const Workspace space("faults");
  space.capture(overflowing);
  space.write("known.toml",
              fmt::format("[[accept]]\nid = {}\nreason = 'known'\n",
                          space.fuzz(1)["findings"][0]["id"].dump()));
  space.expect(0, "invivo export --libfuzzer image.ivi -o . --config "
                  "known.toml\n./target out/findings/*/input");
}

TEST_CASE("a target passes over a crash that is the host's fault") {
  const Workspace space("documents");
  CHECK_THAT(
      space
          .expect(
              0,
              "invivo-cc -g -O1 follows_failure.c document.c -o host\n"
              "invivo-capture -o image.ivi --point parse -- ./host\n"
              "invivo export --libfuzzer image.ivi -o . --until exit\n"
              "printf ! >trigger; ./parse trigger; ./parse -seed=1 -runs=2000")
          .err,
      contains("passes over a doubtful crash in main") &&
          contains("Done 2000 runs"));
}

TEST_CASE("an export leaves out the environment's values that are never read") {
  Workspace space("scaling");
  space.write("seeds/trigger", "!");
  for (const char *name : {"EARLY", "RARE", "ONLY_SET", "TOKEN", "WIPED"})
    space.set(name, fmt::format("the-value-of-{}", name));
  space.set("AS_PATH", "host.c");
  space.set("LIST", "first:the-value-of-LIST");
  space.capture("reads_environment.c");
  CHECK(Json::parse(space.output(
            "invivo export --libfuzzer image.ivi -o . --corpus seeds --json"))
            ["targets"][0]["environment"] == Json{"AS_PATH", "EARLY", "RARE"});
  space.expect(0, "env -i ./target -runs=100 -seed=1 seeds");
  const target::Payload payload = valueOf(target::unpack(space.path("target")));
  const Image image = valueOf(Image::parse("target", payload.image));
  std::string held = payload.request + payload.code;
  for (const Mapping &mapping : image.snapshots.front().mappings)
    for (const SavedPage &page : mapping.pages)
      held += image.page(page.content);
  for (const auto &[name, isHeld] :
       std::map<std::string, bool>{{"EARLY", true},
                                   {"RARE", true},
                                   {"ONLY_SET", false},
                                   {"TOKEN", false},
                                   {"LIST", false}}) {
    INFO(name);
    CHECK((held.find("the-value-of-" + name) != std::string::npos) == isHeld);
  }
}

} // namespace invivo::test
