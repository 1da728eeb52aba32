#include "test/support/catch.h"
#include "tools/triage/identity/identity.h"

namespace invivo::worker {

namespace {

using sandbox::Fault;

/// A fault in lib/parse.c, whose lines 10 and 20 have code with these hashes.
struct Scene {
  Scene() { files[0].lineMarks["/src/lib/parse.c"] = {{10, 111}, {20, 222}}; }

  void call(const std::string &function, std::uint32_t line,
            Frame::Owner owner = Frame::Owner::Library,
            const std::string &file = "/src/lib/parse.c") {
    Frame &frame = frames.emplace_back();
    frame.function = function;
    frame.file = owner == Frame::Owner::System ? "" : file;
    frame.line = line;
    frame.functionLine = 5;
    frame.owner = owner;
    frame.compiled = files.data();
    stack.push_back(&frame);
  }

  Identity identity() const { return {fault, files, point}; }
  std::string id() const { return identity().idOf(finding, stack); }

  sandbox::FaultDetails fault{Fault::PoisonedAccess};
  std::array<CompiledFile, 1> files;
  std::string point = "parse";
  Finding finding{.kind = "heap-buffer-overflow"};
  std::deque<Frame> frames;
  /// Innermost first.
  std::vector<const Frame *> stack;
};

std::string idAt(std::uint32_t line) {
  Scene scene;
  scene.call("readName", line);
  return scene.id();
}

} // namespace

TEST_CASE("an ID survives moved lines and a moved checkout") {
  Scene moved;
  moved.files[0].lineMarks = {{"/other/parse.c", {{70, 111}}}};
  moved.call("readName", 70, Frame::Owner::Library, "/other/parse.c");
  CHECK(moved.id() == idAt(10));
}

TEST_CASE("other code or another kind has another ID") {
  CHECK(idAt(10) != idAt(20));
  Scene scene;
  scene.finding.kind = "heap-use-after-free";
  scene.call("readName", 10);
  CHECK(scene.id() != idAt(10));
}

TEST_CASE("an ID depends neither on the callers nor on a host's callback") {
  Scene scene;
  scene.call("memcpy", 0, Frame::Owner::System);
  scene.call("onName", 3, Frame::Owner::Host, "/src/test/main.c");
  scene.call("readName", 10);
  scene.call("readTag", 20);
  CHECK(scene.id() == idAt(10));
  CHECK(scene.identity().chooseSite(scene.stack)->function == "onName");
}

TEST_CASE("a recursion has one ID wherever its stack runs out") {
  const auto idFrom = [](const std::string &innermost) {
    Scene scene;
    scene.fault.kind = Fault::StackOverflow;
    scene.call(innermost, 10);
    for (int i = 0; i < 20; ++i)
      scene.call(i % 2 == 0 ? "readList" : "readItem", 20);
    return scene.id();
  };
  CHECK(idFrom("skipSpace") == idFrom("readItem"));
}

TEST_CASE("checks that fail in one helper differ, and share an alias") {
  const auto failAt = [](std::uint32_t line) {
    Scene scene;
    scene.fault.kind = Fault::Abort;
    scene.files[0].failureHelpers["die"] =
        CompiledFile::FailureHelper::OnRequest;
    scene.call("die", 10);
    scene.call("readName", line);
    scene.finding.id = scene.id();
    scene.finding.aliases =
        scene.identity().aliasesOf(scene.finding, scene.stack, scene.stack);
    return scene.finding;
  };
  const Finding first = failAt(10);
  Finding second = failAt(20);
  CHECK(first.id != second.id);
  const Alias shared = first.aliases.back();
  CHECK(shared.isShared);
  // Accepting it must not hide both.
  CHECK(second.acceptanceIn({{shared.id, "known"}}).empty());
  CHECK(second.adoptId(shared.id));
  CHECK(second.acceptanceIn({{shared.id, "known"}}) == "known");
}

TEST_CASE("a leak is known by the caller of the library's own allocator") {
  Scene scene;
  scene.fault.kind = Fault::Leak;
  scene.call("xmlMalloc", 20);
  scene.call("readName", 10);
  CHECK(scene.identity().withoutAllocators(scene.stack).front()->function ==
        "readName");
}

} // namespace invivo::worker
