// Each planted bug is found where its program says "here", once, and replays;
// its twin is clean on the same input.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

struct Fault {
  std::string program;
  std::string kind;
  /// Parts of the report.
  std::vector<std::string> wording;
  std::string buildOptions;
  std::string fuzzOptions = "--runs 3000";
  /// How far from "here" it may be caught.
  int lineSlack = 0;
};

void checkFault(const Fault &fault) {
  const Workspace space("faults");
  const std::string level = GENERATE("-O0", "-O2");
  const std::string build =
      fmt::format("{} {} {}", level, fault.buildOptions, fault.program);
  INFO(build);

  space.capture("-DPLANTED=1 " + build);
  const Json summary = space.fuzz(1, fault.fuzzOptions);
  INFO(summary.dump(2));
  REQUIRE(summary["findings"].size() == 1);
  const Json &finding = summary["findings"][0];
  CHECK(finding["kind"] == fault.kind);
  CHECK(finding["confirmed"] == true);
  CHECK(finding["file"] == space.path(fault.program).string());
  const int planted = std::stoi(space.output("grep -n here " + fault.program));
  CHECK(std::abs(finding["line"].get<int>() - planted) <= fault.lineSlack);
  CHECK(summary["doubtful"].empty());
  // The campaign went on to the end.
  CHECK_THAT(fault.fuzzOptions,
             contains("--runs " + summary["executions"].dump()));

  const Path input = "out" / finding["input"].get<Path>();
  const std::string report = space.read(input.parent_path() / "report.txt");
  for (const std::string &words : fault.wording)
    CHECK_THAT(report, contains(words));
  const std::string replay = "invivo replay image.ivi " + input.string();
  // A loop is interrupted wherever it happens to be.
  CHECK_THAT(space.expect(1, replay).out,
             contains(fault.kind == "timeout" ? "ERROR: timeout" : report));
  CHECK_THAT(space.expect(1, "INVIVO_TIER=quick " + replay).out,
             contains("ERROR: " + fault.kind));

  space.capture("-DPLANTED=0 " + build);
  space.expect(0, replay);
  CHECK(space.fuzz(0, fault.fuzzOptions)["doubtful"].empty());
}

const std::string heapOverflow = "heap-buffer-overflow";
const std::string useAfterFree = "heap-use-after-free";

} // namespace

TEST_CASE("overflow of a block from before the capture is found") {
  checkFault({"heap_overflow_old.c",
              heapOverflow,
              {"WRITE of size 1", "0 bytes after 13-byte region",
               "allocated before the capture, by:", " in setUp "}});
}
TEST_CASE("overflow of a large block from before the capture is found") {
  checkFault({"heap_overflow_old.c",
              heapOverflow,
              {"0 bytes after 4194304-byte region"},
              "-DSIZE=4194304"});
}
TEST_CASE("overflow of an alloca of constant size is found") {
  checkFault({"constant_alloca.c", "stack-buffer-overflow"});
}
TEST_CASE("overflow of a new block is found") {
  checkFault({"heap_overflow_new.c",
              heapOverflow,
              {"0 bytes after 13-byte region", "allocated here:"}});
}
TEST_CASE("overflow of a large new block is found") {
  checkFault({"heap_overflow_new.c",
              heapOverflow,
              {"0 bytes after 4194304-byte region"},
              "-DSIZE=4194304"});
}
TEST_CASE("underflow of a block is found") {
  checkFault({"heap_underflow_old.c",
              heapOverflow,
              {"READ of size 1", "1 bytes before 16-byte region"}});
}
TEST_CASE("a read one byte past the fuzzed buffer is found") {
  checkFault({"argument_overread.c",
              heapOverflow,
              {"allocated by invivo for the argument 'data' of target"}});
}
TEST_CASE("overflow of a vector is found in the caller's code") {
  checkFault({"vector_overflow.cpp",
              heapOverflow,
              {"after 12-byte region"},
              "-D_GLIBCXX_NO_ASSERTIONS"});
}
TEST_CASE("overflow of a global is found") {
  checkFault({"global_overflow.c",
              "global-buffer-overflow",
              {"0 bytes after 20-byte global variable 'counts'"}});
}
TEST_CASE("a read past a static constant table is found") {
  checkFault({"constant_overread.c",
              "global-buffer-overflow",
              {"READ of size 2", "global variable 'primes'"}});
}
TEST_CASE("use of a block that was freed before the capture is found") {
  checkFault({"use_after_free_before.c",
              useAfterFree,
              {"freed before the capture, by:"}});
}
TEST_CASE("use after free of a block from before the capture is found") {
  checkFault({"use_after_free_old.c",
              useAfterFree,
              {"freed here:", "previously allocated before the capture"}});
}
TEST_CASE("use after free of a new block is found") {
  checkFault({"use_after_free_new.c",
              useAfterFree,
              {"freed here:", "previously allocated here:"}});
}
TEST_CASE("use after free of a large new block is found") {
  checkFault({"use_after_free_new.c",
              useAfterFree,
              {"freed here:"},
              "-DSIZE=4194304"});
}
TEST_CASE("an earlier check of the same address hides no fault") {
  checkFault(GENERATE(Fault{"use_after_free_in_loop.c", useAfterFree},
                      Fault{"overflow_on_one_path.c", heapOverflow}));
}
TEST_CASE("use after realloc is found") {
  checkFault({"use_after_realloc.c", useAfterFree, {"8-byte region"}});
}
TEST_CASE("use after delete is found") {
  checkFault({"use_after_delete.cpp", useAfterFree, {"4-byte region"}});
}
TEST_CASE("double free of a block from before the capture is found") {
  checkFault(
      {"double_free_old.c", "double-free", {"freed before the capture"}});
}
TEST_CASE("double free of a new block is found") {
  checkFault({"double_free_new.c", "double-free", {"freed here:"}});
}
TEST_CASE("invalid free within a block from before the capture is found") {
  checkFault({"bad_free_old.c", "bad-free", {"16 bytes inside of 64-byte"}});
}
TEST_CASE("invalid free within a new block is found") {
  checkFault({"bad_free_new.c", "bad-free", {"16 bytes inside of 64-byte"}});
}
TEST_CASE("invalid free of a global is found") {
  checkFault({"bad_free_global.c", "bad-free", {"global variable 'fallback'"}});
}
TEST_CASE("overflow of a local is found") {
  checkFault({"local_overflow.c",
              "stack-buffer-overflow",
              {"0 bytes after 8-byte stack variable 'name'"}});
}
TEST_CASE("overflow of a variable-length array is found") {
  checkFault({"variable_array_overflow.c", "dynamic-stack-buffer-overflow"});
}
TEST_CASE("use of a local after its scope is found") {
  // The optimiser moves the read up to the end of the scope.
  checkFault({.program = "use_after_scope.c",
              .kind = "stack-use-after-scope",
              .wording = {"stack variable 'inner'"},
              .lineSlack = 1});
}
TEST_CASE("use of a local after its function returned is found") {
  checkFault({"use_after_return.c",
              "stack-use-after-return",
              {"stack variable 'local'", "in the frame of choose"}});
}
TEST_CASE("overlapping copies are found") {
  checkFault({"memcpy_overlap.c", "memcpy-param-overlap", {"memory ranges"}});
}
TEST_CASE("manual poison is found, and does not outlast its execution") {
  checkFault(
      {"pool_new.c", "use-after-poison", {"'pool'"}, "-D__SANITIZE_ADDRESS__"});
}
TEST_CASE("a fortified call aborts where the real one would") {
  checkFault({"fortified_bound.c",
              "abort",
              {"buffer overflow detected"},
              "-O1 -D_FORTIFY_SOURCE=2"});
}
TEST_CASE("the program's own handler does not hide a crash") {
  checkFault({"own_handler.c", "segv"});
}
TEST_CASE("overflow within memcpy is found") {
  checkFault(
      {"memcpy_overflow.c", heapOverflow, {"WRITE of size 9", " in memcpy"}});
}
TEST_CASE("overflow within a fortified memcpy is found") {
  checkFault({"memcpy_overflow.c",
              heapOverflow,
              {"WRITE of size 9"},
              "-O1 -D_FORTIFY_SOURCE=2"});
}
TEST_CASE("an over-read within strlen is found") {
  checkFault({"strlen_overread.c", heapOverflow, {" in strlen"}});
}
TEST_CASE("overflow within sprintf is found") {
  checkFault({"sprintf_overflow.c", "stack-buffer-overflow", {"'text'"}});
}
TEST_CASE("overflow within a fortified sprintf is found") {
  checkFault({"sprintf_overflow.c",
              "stack-buffer-overflow",
              {"'text'"},
              "-O1 -D_FORTIFY_SOURCE=2"});
}
TEST_CASE("a callback from code without bitcode is checked") {
  checkFault(
      {"callback_overflow.c", heapOverflow, {" in compare ", "libc.so"}});
}
TEST_CASE("a callback that is inlined is checked, and keeps its address") {
  checkFault({"inlined_callback.c", heapOverflow, {" in readAt "}});
}
TEST_CASE("code behind a computed goto is checked") {
  checkFault({"computed_goto_overflow.c", heapOverflow});
}
TEST_CASE("no_sanitize turns the checks off") {
  checkFault({"unsanitized.c", heapOverflow, {" in readWord "}});
}
TEST_CASE("bytes past the end count unless they are masked off") {
  checkFault({"masked_overread.c",
              heapOverflow,
              {"READ of size"},
              GENERATE("-DWORD=uint16_t -DBYTES=1", "-DWORD=uint32_t -DBYTES=3",
                       "-DWORD=uint64_t -DBYTES=5")});
}
TEST_CASE("a null pointer is a segv") {
  checkFault({"null_pointer.c", "segv", {"READ memory access"}});
}
TEST_CASE("a write to a constant is a segv") {
  checkFault({"write_to_constant.c", "segv", {"WRITE memory access"}});
}
TEST_CASE("a call through a null pointer is a segv in the caller") {
  checkFault({"wild_call.c", "segv"});
}
TEST_CASE("division by zero is an fpe") {
  checkFault({"division_by_zero.c", "fpe"});
}
TEST_CASE("abort is found") { checkFault({"abort.c", "abort"}); }
TEST_CASE("a failed assertion is found with its condition") {
  checkFault({"assertion.c", "abort", {"Assertion `depth >= 0' failed"}});
}
TEST_CASE("stack exhaustion is found") {
  checkFault({"recursion.c", "stack-overflow", {" in descend "}});
}
TEST_CASE("an endless loop is a timeout") {
  checkFault({.program = "endless_loop.c",
              .kind = "timeout",
              .wording = {"more than 0.2 s (see --timeout)"},
              .fuzzOptions = "--runs 3000 --timeout 0.2",
              .lineSlack = 1});
}
TEST_CASE("an endless loop of system calls is a timeout") {
  checkFault({.program = "endless_reading.c",
              .kind = "timeout",
              .fuzzOptions = "--runs 1000 --timeout 0.2"});
}
TEST_CASE("a read of a mapped file beyond its last page is found") {
  checkFault({.program = "beyond_mapped_file.c", .kind = "segv"});
}
TEST_CASE("random bytes for a null pointer abort, as in the C library") {
  checkFault({.program = "random_to_null.c", .kind = "abort"});
}
TEST_CASE("one allocation beyond the memory limit is found") {
  checkFault({.program = "huge_allocation.c",
              .kind = "out-of-memory",
              .wording = {"exceed 16 MB (see --memory)"},
              .fuzzOptions = "--runs 3000 --memory 16"});
}
TEST_CASE("the memory limit counts live bytes") {
  checkFault({.program = "many_allocations.c",
              .kind = "out-of-memory",
              .fuzzOptions = "--runs 1500 --memory 16"});
}

} // namespace invivo::test
