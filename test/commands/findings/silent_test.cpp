// Faults that AddressSanitizer does not see. Each planted one is found at its
// line, and its script shows it under the sanitizer for its kind. Neither
// invivo nor that sanitizer reports its twin.
#include "test/support/catch.h"
#include "test/support/marked_lines.h"

namespace invivo::test {
namespace {

Json runBuilt(const Workspace &space, int status, const std::string &program,
              const std::string &flags) {
  space.expect(0,
               fmt::format("invivo-cc -g -c host.c\n"
                           "{} -g -O2 -w {} {} host.o -o host",
                           program.ends_with(".cpp") ? "invivo-c++ -std=c++20"
                                                     : "invivo-cc",
                           program, flags));
  return space.runOn(status, "--point target --runs 40 -- ./host");
}

void checkSilent(const std::string &program, const std::string &flags = "") {
  INFO(program << ' ' << flags);
  const Workspace space("silent");
  CHECK(runBuilt(space, 0, program, flags)["doubtful"].empty());
  const Json found = runBuilt(space, 1, program, flags + " -DPLANTED=1");
  REQUIRE(placesOf(found["findings"]) == markedIn(space, program));
  const Outcome shown = space.expect(1, "out/findings/*/reproduce/run");
  // Only these two are shown by an assertion, which has no line of the
  // program's.
  if (!program.starts_with("string_") && !program.starts_with("short_"))
    CHECK_THAT(shown.err,
               contains(fmt::format("{}:{}", program,
                                    found["findings"][0]["line"].get<int>())));
  space.expect(0, "sed 's/-DPLANTED=1//' out/findings/*/reproduce/run >fixed\n"
                  "cp fixed out/findings/*/reproduce/\n"
                  "bash out/findings/*/reproduce/fixed");
}

void checkClean(const std::string &program, const std::string &flags = "") {
  const Workspace space("silent");
  space.capture(fmt::format("-g -O2 -w {} {}", program, flags));
  space.write("seeds/long", "! some words, and more of them");
  CHECK(space.fuzz(0, "--runs 500 --corpus seeds")["doubtful"].empty());
}

std::string reportsOf(const std::string &program) {
  const Workspace space("silent");
  runBuilt(space, 1, program, "-DPLANTED=1");
  space.expect(
      0, "for found in out/findings/*; do\n"
         "  cmp $found/report.txt <(invivo replay out/image.ivi $found/input)\n"
         "done");
  return space.output("cat out/findings/*/report.txt");
}

} // namespace

TEST_CASE("MemorySanitizer agrees on the heap") {
  checkSilent(GENERATE("unset_member.c", "unset_index.c", "unset_switch.c",
                       "unset_after_realloc.c", "unset_bit.c",
                       "unset_through_test.c", "unset_pointer.c",
                       "unset_old_block.c", "unset_large_block.c",
                       "unset_compared.c", "unset_written.c"));
}

TEST_CASE("MemorySanitizer agrees on locals") {
  checkSilent(GENERATE("unset_local.c", "unset_tail.c", "unset_result.c",
                       "unset_output.c", "unset_padding.c", "unset_copy.c",
                       "unset_float.c", "unset_in_loop.c"));
}

TEST_CASE("Valgrind agrees where not all code can be built again") {
  checkSilent("unset_constructor.cpp");
  const Workspace space("silent");
  space.expect(0, "clang -O1 -shared -fPIC plain_codec.c -o libcodec.so");
  const std::string linked = "-L. -lcodec -Wl,-rpath,$PWD";
  runBuilt(space, 0, "unset_through_library.c", linked);
  CHECK(placesOf(runBuilt(space, 1, "unset_through_library.c",
                          linked + " -DPLANTED=1")["findings"]) ==
        markedIn(space, "unset_through_library.c"));
  CHECK_THAT(space.expect(1, "out/findings/*/reproduce/run").err,
             contains("depends on uninitialised value"));
}

TEST_CASE("unset bytes that decide nothing are no finding") {
  checkClean("unused_values.c");
}

TEST_CASE("a crash is not put down to an unset value that it does not need") {
  const Workspace space("silent");
  runBuilt(space, 0, "unset_and_null.c", "");
  CHECK(placesOf(runBuilt(space, 1, "unset_and_null.c",
                          "-DPLANTED=1")["findings"]) ==
        markedIn(space, "unset_and_null.c"));
}

TEST_CASE("each forgotten member is a finding, and an unfilled buffer is one") {
  const Workspace space("silent");
  space.write("seeds/odd", "!!!");
  const Json findings =
      runBuilt(space, 1, "unset_twice.c", "-DPLANTED=1")["findings"];
  CHECK(each(findings, "function") ==
        Values{"readHeader", "readHeader", "readRow"});
}

TEST_CASE("a report says what an unset value decides, and where it is from") {
  CHECK_THAT(
      reportsOf("unset_written.c"),
      contains("it is written out, which leaks the contents of memory") &&
          contains("Nothing has written byte") &&
          contains("of a 48-byte region\nallocated here:"));
  CHECK_THAT(reportsOf("unset_local.c"),
             contains("it decides a branch") &&
                 contains("It comes from the stack variable 'mode'"));
  CHECK_THAT(reportsOf("unset_old_block.c"),
             contains("allocated before the capture, by:"));
}

TEST_CASE("a replay, a check and a debugger show an unset value too") {
  const Workspace space("silent");
  space.capture("-g -O2 -w unset_local.c");
  space.fuzz(0, "--runs 2000");
  space.capture("-g -O2 -w -DPLANTED=1 unset_local.c");
  space.write("trigger", "!");
  const std::string kind = "use-of-uninitialized-value";
  CHECK_THAT(space.expect(1, "invivo replay image.ivi trigger").out,
             contains(kind));
  space.expect(0, "cp trigger out/corpus/target/");
  CHECK_THAT(space.expect(1, "invivo check out image.ivi").out, contains(kind));
  CHECK_THAT(
      space.run("echo bt | invivo replay --gdb image.ivi trigger 2>&1").out,
      contains("if (mode == 4711)"));
}

TEST_CASE("UndefinedBehaviorSanitizer agrees on indexes in members") {
  checkSilent(GENERATE("member_write.c", "member_read.c", "member_before.c",
                       "member_of_global.c", "first_member_of_global.c",
                       "member_of_structs.c", "member_of_rows.c",
                       "member_of_class.cpp", "two_members.c",
                       "member_counted.c"));
}

TEST_CASE("a copy from one member into the next is found") {
  checkSilent(GENERATE("copy_into_member.c", "copy_out_of_member.c",
                       "string_into_member.c", "print_into_member.c"));
  checkSilent("copy_into_member.c", "-D_FORTIFY_SOURCE=2");
}

TEST_CASE("what is meant to span members is no finding") {
  checkClean("meant_spans.c");
}

TEST_CASE("a report names the member, and what arithmetic decides") {
  CHECK_THAT(
      reportsOf("member_write.c"),
      contains("WRITE of size 4 at offset 48 of the 48-byte member 'counts'"));
  CHECK_THAT(reportsOf("float_for_index.c"),
             contains("1e+20 does not fit a signed 32-bit integer") &&
                 contains("Its result decides an address in target at"));
}

TEST_CASE("UndefinedBehaviorSanitizer agrees on arithmetic that decides") {
  checkSilent(GENERATE("product_for_size.c", "sum_for_check.c",
                       "difference_for_index.c", "stored_overflow.c",
                       "shift_for_loop.c", "float_for_index.c"));
}

TEST_CASE("a script shows arithmetic that comes of an unset block") {
  const Workspace space("silent");
  runBuilt(space, 0, "shift_by_unset.c", "");
  CHECK(each(runBuilt(space, 1, "shift_by_unset.c", "-DPLANTED=1")["findings"],
             "kind") ==
        Values{"invalid-shift-exponent", "use-of-uninitialized-value"});
  space.expect(0, "for found in out/findings/*; do\n"
                  "  $found/reproduce/run && exit 1 || (($? == 1))\n"
                  "done");
}

TEST_CASE("harmless arithmetic is only reported on request") {
  checkClean("harmless_arithmetic.c");
  const Workspace space("silent");
  space.capture("-g -O2 harmless_arithmetic.c");
  CHECK(each(space.fuzz(1, "--runs 100 --undefined")["findings"], "function") ==
        Values{"target", "target"});
}

TEST_CASE("the checks of libstdc++ agree on containers") {
  checkSilent(GENERATE("vector_index.cpp", "vector_pointer.cpp",
                       "vector_iterator.cpp", "vector_after_pop.cpp",
                       "vector_copy.cpp", "old_vector.cpp", "string_index.cpp",
                       "short_string_index.cpp", "deque_index.cpp"));
}

TEST_CASE("the checks of libc++ agree on containers") {
  checkSilent(GENERATE("vector_iterator.cpp", "old_vector.cpp",
                       "string_index.cpp", "short_string_index.cpp",
                       "deque_index.cpp"),
              "-stdlib=libc++");
}

TEST_CASE("filling a container is no finding") {
  checkClean("filled_containers.cpp", GENERATE("", "-stdlib=libc++"));
}

TEST_CASE("variables have guards in front, and thread-locals behind") {
  checkSilent(GENERATE("before_zeros.c", "before_data.c", "before_constant.c",
                       "before_pointers.c", "behind_thread_local.c",
                       "behind_new_thread_local.c"));
}

TEST_CASE("a coroutine that was suspended at the capture is checked") {
  checkSilent(GENERATE("suspended_context.c", "suspended_coroutine.cpp"));
}

TEST_CASE("a frame that was live at the capture is checked") {
  const Workspace space("silent");
  const std::string options = "--point target --until exit --runs 40 -- ./host";
  space.expect(0, "invivo-cc -g -O2 live_frame.c -o host");
  space.runOn(0, options);
  space.expect(0, "invivo-cc -g -O2 -DPLANTED=1 live_frame.c -o host");
  CHECK(placesOf(space.runOn(1, options)["findings"]) ==
        markedIn(space, "live_frame.c"));
}

TEST_CASE("a library that is opened too late is named, and can be preloaded") {
  const Workspace space("silent");
  space.expect(
      0, "invivo-cc -g -O2 -DPLANTED=1 -shared -fPIC plugin.c -o plugin.so\n"
         "invivo-cc -g -O2 opens_plugin.c host.c -o host");
  const std::string capture =
      "invivo-capture -o image.ivi --point target -- ./host";
  CHECK_THAT(
      space.expect(0, capture).err,
      contains("the library with plugin.c was opened after the last snapshot"));
  CHECK_THAT(space.expect(0, "LD_PRELOAD=$PWD/plugin.so " + capture).err,
             !contains("was opened after"));
  space.write("seeds/trigger", "!");
  CHECK(placesOf(space.fuzz(1, "--runs 40 --corpus seeds")["findings"]) ==
        markedIn(space, "plugin.c"));
}

} // namespace invivo::test
