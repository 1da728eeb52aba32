#include "test/support/workspace.h"

#include "test/support/catch.h"
#include "typesys/support/subprocess.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

namespace invivo::test {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t largestFile = 1ULL << 30;

std::string contentOf(const FileDescriptor &file) {
  lseek(file.get(), 0, SEEK_SET);
  return valueOf(readAll(file.get(), "output", largestFile));
}

} // namespace

Workspace::Workspace(const std::string &topic)
    : folder(valueOf(TemporaryFolder::create())),
      cache(valueOf(TemporaryFolder::create())),
      environment{{"PATH", fmt::format("{}/bin:{}:{}", INVIVO_BINARY_DIR,
                                       INVIVO_LLVM_TOOLS, std::getenv("PATH"))},
                  {"SOURCE", INVIVO_SOURCE_DIR},
                  {"BUILD", INVIVO_BINARY_DIR},
                  {"CCACHE_DIR", path("ccache")},
                  {"INVIVO_CACHE", cache.path()},
                  {"LC_ALL", "C"}} {
  const Path programs = Path(INVIVO_SOURCE_DIR) / "test/programs";
  for (const auto &entry : fs::directory_iterator(programs))
    if (entry.is_regular_file())
      fs::copy(entry, folder.path());
  if (topic.empty())
    return;
  std::vector<Path> parts = listFolders(programs / topic);
  if (std::cmp_less(
          parts.size(),
          std::distance(fs::directory_iterator(programs / topic), {})))
    parts = {programs / topic};
  for (const Path &part : parts)
    fs::copy(part, folder.path(), fs::copy_options::recursive);
}

void Workspace::set(const std::string &name, const std::string &value) {
  environment[name] = value;
}

Outcome Workspace::run(const std::string &script) const {
  const FileDescriptor in(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const FileDescriptor out(memfd_create("out", MFD_CLOEXEC));
  const FileDescriptor err(memfd_create("err", MFD_CLOEXEC));
  // Processes of one script share these files.
  for (const FileDescriptor *file : {&out, &err})
    fcntl(file->get(), F_SETFL, O_APPEND);
  Subprocess shell = valueOf(Subprocess::start(
      {.command = {"env", "-C", folder.path(), "timeout", "-s", "KILL", "300",
                   "bash", "-e", "-o", "pipefail", "-c", script},
       .environment = environment,
       .descriptors = {{STDIN_FILENO, in.get()},
                       {STDOUT_FILENO, out.get()},
                       {STDERR_FILENO, err.get()}}}));
  const int status = shell.wait();
  return {status, contentOf(out), contentOf(err)};
}

Outcome Workspace::expect(int status, const std::string &script) const {
  Outcome outcome = run(script);
  INFO("$ " << script << '\n' << outcome.out << outcome.err);
  REQUIRE(outcome.status == status);
  return outcome;
}

std::string Workspace::output(const std::string &script) const {
  return expect(0, script).out;
}

void Workspace::capture(const std::string &arguments) const {
  const bool isCxx = arguments.find(".cpp") != std::string::npos;
  expect(0,
         fmt::format("invivo-cc -g -c host.c\n"
                     "{} {} host.o -o host\n"
                     "invivo-capture -o image.ivi --point target -- ./host\n"
                     "rm host",
                     isCxx ? "invivo-c++ -std=c++20" : "invivo-cc", arguments));
}

Json Workspace::fuzz(int status, const std::string &options) const {
  expect(status,
         "rm -rf out; invivo-jit-fuzz image.ivi -o out --seed 1 " + options);
  return Json::parse(read("out/summary.json"));
}

Json Workspace::runOn(int status, const std::string &options) const {
  for (const std::string trigger : {"!", "#", "?"})
    write("seeds/" + trigger, std::string(4, trigger.front()));
  expect(status,
         fmt::format(
             "rm -rf out; invivo run -o out --seed 1 --corpus seeds {}{}{}",
             options.find("synthesize") == std::string::npos
                 ? "--no-synthesize "
                 : "",
             options.find("--runs") == std::string::npos ? "--runs 300 " : "",
             options));
  return Json::parse(read("out/summary.json"));
}

Values each(const Json &list, const char *key) {
  Values names;
  for (const Json &entry : list)
    names.insert(entry.at(key).get<std::string>());
  return names;
}

void Workspace::install() {
  expect(0, "cmake --install \"$BUILD\" --prefix \"$PWD/first\"\n"
            "mv first 'my tools'");
  set("PREFIX", path("my tools"));
  set("PATH",
      path("my tools/bin").string() + ":" INVIVO_LLVM_TOOLS ":/usr/bin:/bin");
}

void Workspace::writeExamples(const std::string &page) const {
  expect(0, R"(awk '/^```/ { file = ""; opens = NR + 1; next }
      NR == opens && /^(\/\/|#|--) [A-Za-z_\/]+\.[a-z]+$/ { file = $2 }
      file { print >file }' "$SOURCE"/docs/)" +
                page);
}

Json Workspace::inspect() const {
  return Json::parse(output("invivo inspect --json image.ivi"));
}

bool Workspace::exists(const std::string &name) const {
  return fs::exists(path(name));
}

std::string Workspace::read(const std::string &name) const {
  return valueOf(readFile(path(name), largestFile));
}

void Workspace::write(const std::string &name, std::string_view bytes) const {
  fs::create_directories(path(name).parent_path());
  REQUIRE((std::ofstream(path(name), std::ios::binary) << bytes).good());
}

} // namespace invivo::test
