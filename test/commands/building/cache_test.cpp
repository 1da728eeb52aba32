// Compiled code is kept, and what is kept never changes a result.
#include "test/support/catch.h"
#include "test/support/workspace.h"

namespace invivo::test {
namespace {

const std::string files = "-O2 used.c rarely_used.c unused.c";
const std::string replay = "invivo replay --until return image.ivi trigger";

class Cached : public Workspace {
public:
  Cached() : Workspace("speed") {
    set("INVIVO_CACHE", path("code"));
    capture("-DPLANTED=1 " + files);
    write("trigger", "!?");
  }

  std::string report(const std::string &settings = "") const {
    return expect(1, settings + " " + replay).out;
  }
  /// A file that is written again is another: its links show that.
  void mark() const { expect(0, "rm -rf marks; cp -al code marks"); }
  int countEntries(const std::string &test = "") const {
    return std::stoi(
        output("find code -name 'llvmcache-*' " + test + " | wc -l"));
  }
  int countNew() const { return countEntries("-links 1"); }
};

} // namespace

TEST_CASE("only files that have changed are compiled again") {
  const Cached space;
  const std::string first = space.report();
  CHECK(space.countEntries() == 4);
  space.mark();
  CHECK(space.report() == first);
  space.capture("-DPLANTED=1 " + files);
  space.report();
  CHECK(space.countNew() == 0);

  // A clean input also runs on quick code, of which there was none.
  space.capture(files);
  space.expect(0, replay);
  CHECK(space.countNew() == 1 + 4);
}

TEST_CASE("a damaged cache heals") {
  const Cached space;
  const std::string expected = space.report();
  for (const std::string damage :
       {"truncate -s 0 $entry", "truncate -s -100 $entry",
        "printf damage | dd of=$entry bs=1 seek=300 conv=notrunc",
        "cp image.ivi $entry", "rm $entry; mkfifo $entry",
        "chmod o+w $entry"}) {
    INFO(damage);
    space.expect(0, "for entry in code/llvmcache-*; do " + damage + "; done");
    space.mark();
    CHECK(space.report() == expected);
    CHECK(space.countNew() == 4);
  }
  space.expect(0, "set -- code/llvmcache-*; cp $1 $2");
  space.mark();
  CHECK(space.report() == expected);
  CHECK(space.countNew() == 1);
}

TEST_CASE("the cache keeps to its size, and to its own files") {
  const Cached space;
  space.expect(0, "mkdir code; echo mine >code/notes\n"
                  "head -c 2M /dev/zero >code/llvmcache-large\n"
                  "head -c 100K /dev/zero >code/llvmcache-small\n"
                  "touch code/llvmcache-stale\n"
                  "touch -d '2 days ago' code/llvmcache-large\n"
                  "touch -d '1 day ago' code/llvmcache-small\n"
                  "touch -d '40 days ago' code/llvmcache-stale code/notes");
  space.report("INVIVO_CACHE_MB=1");
  CHECK_FALSE(space.exists("code/llvmcache-large"));
  CHECK_FALSE(space.exists("code/llvmcache-stale"));
  CHECK(space.exists("code/llvmcache-small"));
  CHECK(space.read("code/notes") == "mine\n");
}

TEST_CASE("runs that fill one cache at once all get the same report") {
  const Cached space;
  space.expect(0, "for i in {1..6}; do " + replay + " >report$i & done; wait");
  space.mark();
  const std::string expected = space.report();
  CHECK(space.countNew() == 0);
  for (int i = 1; i <= 6; ++i)
    CHECK(space.read(fmt::format("report{}", i)) == expected);
}

TEST_CASE("the cache is the user's, and one that cannot be made is no error") {
  const Cached space;
  const std::string expected = space.report();
  CHECK(space.report("INVIVO_CACHE=trigger/code") == expected);
  CHECK(space.report("INVIVO_CACHE= XDG_CACHE_HOME=$PWD/caches") == expected);
  CHECK(space.output("stat -c %a caches/invivo") == "700\n");
}

TEST_CASE("a bad setting of the cache or the tier is named") {
  const Cached space;
  for (const std::string setting : {"INVIVO_CACHE_MB=2G", "INVIVO_CACHE_MB=0",
                                    "INVIVO_CACHE_MB=-1", "INVIVO_TIER=fast"})
    for (const std::string command :
         {" invivo replay image.ivi", " invivo-jit-fuzz image.ivi --runs 1"})
      CHECK_THAT(space.expect(2, setting + command).err,
                 contains(setting.substr(0, setting.find('=')) + " is '"));
}

} // namespace invivo::test
