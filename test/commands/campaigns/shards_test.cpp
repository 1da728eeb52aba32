// --shard and --exchange, and the scripts for Slurm and CI.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <set>

namespace invivo::test {
namespace {

const std::string fuzzing = "invivo-jit-fuzz image.ivi --seed 1 ";

Json summaryIn(const Workspace &space, const std::string &folder) {
  return Json::parse(space.read(folder + "/summary.json"));
}

/// Its first snapshot can feel its way to the word that its second fails on.
void captureTwoModes(const Workspace &space, int planted) {
  space.expect(
      0, fmt::format("invivo-cc -O1 -DPLANTED={} host.c two_modes.c -o host\n"
                     "invivo-capture -o image.ivi --point target -- sh -c "
                     "'./host; SECOND_MODE=1 ./host'",
                     planted));
}

} // namespace

TEST_CASE("shards divide the points, each to one") {
  const Workspace space("campaign");
  space.expect(0, "invivo-cc many_points.c many_points_host.c -o host\n"
                  "invivo-capture -o image.ivi --point=check{0..4} -- ./host");
  std::multiset<std::string> fuzzed;
  for (int i = 1; i <= 2; ++i) {
    const Json summary =
        space.fuzz(0, fmt::format("--runs 90 --shard {}/2", i));
    CHECK(summary["shard"] == i);
    CHECK(summary["left_out"].empty());
    CHECK(summary["points"].size() >= 2);
    for (const Json &point : summary["points"]) {
      CHECK(point["executions"] > 0);
      fuzzed.insert(point["function"]);
    }
  }
  CHECK(fuzzed == std::multiset<std::string>{"check0", "check1", "check2",
                                             "check3", "check4"});
}

TEST_CASE("shards of one snapshot get other seeds, and repeat") {
  const Workspace space("campaign");
  space.capture("many_bugs.c");
  const auto corpusOf = [&](const std::string &shard) {
    space.fuzz(0, "--runs 5000 --shard " + shard);
    return space.output("ls out/corpus/target");
  };
  const std::string second = corpusOf("2/3");
  CHECK(corpusOf("3/3") != second);
  CHECK(corpusOf("2/3") == second);
}

TEST_CASE("a shard finds with another's input what it cannot alone") {
  const Workspace space("campaign");
  const int planted = GENERATE(1, 0);
  captureTwoModes(space, planted);
  const std::string first =
      fuzzing + "--runs 30000 --shard 1/2 --exchange shared -o ";
  const std::string second =
      fuzzing + "--runs 16 --shard 2/2 --exchange shared -o second";
  space.expect(0, second);
  space.expect(0, first + "first");
  space.expect(planted, second);
  if (planted == 0)
    return;

  // Running twice adds nothing, and what a dying shard or a disk leaves is
  // passed over.
  const std::string files = space.output("ls -A shared/target");
  space.expect(0, "rm shared/target/*; " + first + "again");
  CHECK_THAT(files, contains(space.output("ls -A shared/target | head -1")));
  CHECK_THAT(space
                 .expect(1, "rm -r second; echo half >shared/target/.invivo-1\n"
                            "echo other >shared/target/00.inputs\n" +
                                second)
                 .err,
             contains("00.inputs' is damaged; delete it"));
}

TEST_CASE("a shard whose snapshots fail takes those of the others") {
  const Workspace space("scaling");
  // The second call has the fault as it is.
  space.expect(
      0, "cp \"$SOURCE\"/test/programs/faults/bounds/argument_overread.c .\n"
         "invivo-cc -DPLANTED=1 first_byte_host.c argument_overread.c -o host\n"
         "invivo-capture -o image.ivi --point target -- sh -c './host a; "
         "./host !'");
  const Json summary = space.fuzz(1, "--runs 50 --shard 2/2");
  CHECK(summary["executions"] == 50);
  CHECK_THAT(summary["notes"].dump(), contains("takes those of the others"));
}

TEST_CASE("a bad shard or exchange is refused") {
  const Workspace space;
  space.capture("plain.c");
  for (const char *shard :
       {"0/4", "5/4", "1", "1/", "-1/4", "1/4/2", "1.5/4", "1/100001", "''"})
    CHECK_THAT(space.expect(2, fuzzing + "--runs 1 --shard " + shard).err,
               contains("is not I/N"));
  CHECK_THAT(space.expect(2, fuzzing + "--runs 1 --exchange host.c").err,
             contains("cannot create the folder 'host.c'"));
  CHECK(!space.exists("invivo-out"));
}

TEST_CASE("the Slurm script submits shards and their merge") {
  Workspace space("scaling");
  // It runs a copy of the script, as Slurm does, and each task twice.
  space.write("fake/sbatch", R"sh(#!/bin/bash
tasks=0
while [[ $1 == --* ]]; do
  echo "$1" >>submitted
  [[ $1 != --array=* ]] || tasks=$(seq "${1##*-}"; seq "${1##*-}")
  shift
done
cp "$1" spooled
for task in $tasks; do
  SLURM_ARRAY_TASK_ID=$task ./spooled "${@:2}" >&2
  echo $? >>statuses
done
echo "7;cluster"
)sh");
  space.expect(0, "chmod +x fake/sbatch\n"
                  "invivo-cc -DPLANTED=1 two_parsers*.c -o host\n"
                  "invivo-capture -o image.ivi -- ./host");
  const std::string submit =
      "PATH=$PWD/fake:$PATH invivo-slurm -n 2 -o 'a 5% b' ";
  CHECK(
      space.output(submit + "-s --time=9 -- image.ivi --runs 3000 --seed 1") ==
      "7 7\n");
  CHECK(space.read("statuses") == "0\n0\n0\n0\n1\n");
  CHECK_THAT(space.read("submitted"),
             contains("--requeue") && contains("--dependency=afterany:7") &&
                 contains("a 5%% b/logs/%a.log") && contains("--time=9"));
  CHECK(summaryIn(space, "a 5% b")["findings"].size() == 2);
  space.write("fake/sbatch", "#!/bin/bash\nprintf '%s\\n' \"$@\" | grep -e ^-a "
                             "-e ^--array >>arrays\necho 7\n");
  for (const char *array :
       {"-s --array=%1", "-s -a -s 2", "-s --array=1-2:1,2%3"})
    space.expect(0, submit + array + " -- image.ivi --runs 1");
  CHECK(space.read("arrays") ==
        "--array=1-2%1\n--array=2\n--array=1-2:1,2%3\n");
  for (const auto &[arguments, words] : std::map<std::string, std::string>{
           {"-s --array=0-1 -- image.ivi --time 1", "takes shards from 1 to 2"},
           {"-s -a1-3 -- image.ivi --time 1", "the shards are 1 to 2"},
           {"-- image.ivi", "would never end"},
           {"-- absent.ivi --time 1", "no readable file"},
           {"-- image.ivi --time 1 -o x", "sets -o for each shard"},
           {"-n 0 -- image.ivi", "number of shards"},
           {"--time 1 image.ivi", "put the others after --"}})
    CHECK_THAT(space.expect(2, submit + arguments).err, contains(words));
}

TEST_CASE("the CI script fuzzes a request's change, and keeps no image") {
  Workspace space("scaling");
  space.write("Makefile", "host: two_parsers.c\n\t$(CC) two_parsers*.c -o "
                          "host\ncheck: host\n\t./host\n");
  space.expect(
      0, "git init -qb main; git add .\n"
         "git -c user.name=a -c user.email=a@a commit -qm first\n"
         "git update-ref refs/remotes/origin/main HEAD; make CC=invivo-cc");
  // The workflows' own line, with a budget that repeats.
  const std::string job =
      space.output("sed -n 's/.* invivo-ci -- /invivo-ci --runs 3000 --seed 1 "
                   "--jobs 1 -- /p' "
                   "\"$SOURCE\"/tools/recipes/*.yml | uniq");
  REQUIRE(std::ranges::count(job, '\n') == 1);
  CHECK_THAT(space.expect(0, job).err, contains("no change to steer towards"));

  space.expect(
      0, "sed -i 's/1 + PLANTED/1 + 1/' two_parsers.c; make CC=invivo-cc\n"
         "git -c user.name=a -c user.email=a@a commit -qam second");
  for (const char *service :
       {"GITHUB_BASE_REF=main ",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD~) "}) {
    space.expect(1, service + job);
    CHECK(summaryIn(space, "invivo-out")["diff"]["changed_lines"] == 1);
    CHECK_THAT(space.read("invivo-out/findings.sarif"),
               contains("\"uri\": \"two_parsers.c\""));
    CHECK(!space.exists("invivo-out/image.ivi"));
  }
  CHECK_THAT(space.expect(2, "GITHUB_BASE_REF=unfetched " + job).err,
             contains("check out the whole history"));
  space.expect(2, "invivo-ci -- true");
  CHECK(!space.exists("invivo-out/findings.sarif"));
}

TEST_CASE("a portable capture relies on no newer instruction") {
  const Workspace space("scaling");
  space.expect(0, "invivo-cc host.c chosen_routines.c -o host");
  CHECK(space.output("invivo-capture --point target -- ./host") != "0 0\n");
  CHECK(
      space.output(
          "invivo-capture --portable -o image.ivi --point target -- ./host") ==
      "0 0\n");
  // glibc's view of this processor stands for an older one.
  const std::string older =
      "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-SSE4_2 invivo replay ";
  CHECK(space.output(older + "image.ivi") == "0 0\n");
  CHECK_THAT(space.expect(2, older + "invivo.ivi").err, contains("--portable"));
}

TEST_CASE(
    "an instruction that the processor lacks is no finding, but a trap is") {
  const Workspace space("scaling");
  space.capture("unknown_instruction.c");
  CHECK(space.fuzz(0)["doubtful"][0]["rule"] == "missing-instruction");
  space.capture("-DPLANTED=1 unknown_instruction.c");
  CHECK(space.fuzz(1)["findings"][0]["kind"] == "abort");
}

} // namespace invivo::test
