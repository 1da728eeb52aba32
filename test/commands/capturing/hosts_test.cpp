// A host runs under the capture as it does alone, and its end is told.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {

TEST_CASE("the capture reads nothing that the host has protected") {
  const Workspace space("hosts");
  for (const std::string host : {"guarded.c", "foreign_stack.c"}) {
    space.expect(0, "invivo-cc -O1 -g parser.c -o host " + host);
    const std::string alone = space.output("./host");
    CHECK_THAT(alone, contains("passed"));
    CHECK(space.output("invivo-capture -o image.ivi -- ./host") == alone);
    CHECK(space.output("invivo-capture -o image.ivi --point parse -- ./host") ==
          alone);
  }
}

TEST_CASE("a host that dies or fails is named, also below make") {
  const Workspace space("hosts");
  space.expect(0, "invivo-cc -O1 parser.c ending.c -o host");
  CHECK_THAT(space.expect(2, "invivo run -- ./host early").err,
             contains("'./host early' died of SIGSEGV"));
  // These come after the runs that are traced.
  space.write("Makefile", "check:\n\tfor i in $$(seq 12); do ./host; done\n"
                          "\t-./host abort\n\t-./host early\n\t./host fail\n");
  const Outcome run =
      space.expect(0, "invivo run -o out --runs 200 -- make -s check");
  const Json failures = {
      "'./host abort' died of SIGABRT", "'./host early' died of SIGSEGV",
      "'./host fail' ended with status 3", "'make' ended with status 2"};
  CHECK(Json::parse(space.read("out/summary.json"))["host_failures"] ==
        failures);
  CHECK_THAT(run.out, contains("'./host abort' died of SIGABRT"));
  CHECK(space.runOn(0, "-- ./host")["host_failures"].empty());
}

TEST_CASE("a death inside the runtime is invivo's failure") {
  const Workspace space("hosts");
  space.expect(0, "invivo-cc -O1 parser.c ending.c -o host");
  CHECK_THAT(
      space.expect(2, "invivo run --runs 200 -- sh -c './host runtime; true'")
          .err,
      contains("died of SIGSEGV after a fault inside invivo's own runtime"));
}

TEST_CASE("stopping or killing invivo ends the host's whole tree") {
  const Workspace space("hosts");
  space.expect(0, "invivo-cc -O1 parser.c ending.c -o host");
  space.write("suite", "./host; (setsid sleep 200 & echo $! >orphan)\n"
                       "sleep 200 & echo $! >child; wait\n");
  for (const std::string signal : {"TERM", "KILL"})
    space.expect(0, "rm -f orphan child; invivo run -- sh suite & own=$!\n"
                    "until [ -s child ]; do sleep 0.05; done\n"
                    "kill -" +
                        signal +
                        " $own; wait $own || true\n"
                        "for i in $(seq 200); do\n"
                        "  [ -e /proc/$(<orphan) -o -e /proc/$(<child) ] || "
                        "exit 0; sleep 0.05\n"
                        "done; kill $(<orphan) $(<child); exit 1");
}

TEST_CASE("a library's own mmap still gets the host's calls") {
  const Workspace space("hosts");
  space.expect(0, "clang -shared -fPIC -DMOCK mocked_mapping.c -o mock.so\n"
                  "invivo-cc -O1 parser.c mocked_mapping.c ./mock.so -o host\n"
                  "invivo-capture --point parse -- ./host");
}

TEST_CASE("a death test is no finding, but a test that dies is") {
  const Workspace space("hosts");
  space.expect(0, "invivo-cc -O1 counter.c death_test.c -o host");
  const Json summary = space.runOn(0, "--point count -- ./host");
  CHECK(summary["host_failures"].empty());
  CHECK(summary["doubtful"].empty());
  space.expect(0, "invivo-cc -O1 -DPLANTED=1 counter.c death_test.c -o host");
  CHECK(each(space.runOn(1, "--point count -- ./host")["findings"], "kind") ==
        Values{"segv"});
}

TEST_CASE("blocks from jemalloc's own functions or a deeply bound plugin are "
          "checked") {
  const Workspace space("hosts");
  space.expect(0, "clang -shared -fPIC -DPLUGIN deep_binding.c -o plugin.so");
  for (const std::string sources :
       {"extended_allocator.c -ljemalloc", "deep_binding.c"}) {
    INFO(sources);
    space.expect(0, "invivo-cc -O1 host.c -o host " + sources);
    const std::string alone = space.output("./host");
    CHECK(space.output(
              "invivo-capture -o image.ivi --point target -- ./host") == alone);
    CHECK(space.output("invivo replay image.ivi") == alone);
    CHECK(space.runOn(0, "--point target -- ./host")["doubtful"].empty());
    space.expect(0, "invivo-cc -O1 -DPLANTED=1 host.c -o host " + sources);
    CHECK(each(space.runOn(1, "--point target -- ./host")["findings"],
               "kind") == Values{"heap-buffer-overflow"});
  }
}

} // namespace invivo::test
