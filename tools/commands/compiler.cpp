// invivo-cc and invivo-c++: clang with our plugin. The plugin does all the
// rest, so no argument needs to be understood here.
#include "tools/libinvivo/installation.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

namespace {

constexpr const char *help = INVIVO_NAME
    ": clang, adding what invivo needs to capture and fuzz the code.\n"
    "The result runs as usual and needs nothing of invivo's.\n\n"
    "Example:\n"
    "  CC=invivo-cc CXX=invivo-c++ ./configure && make\n\n"
    "The options are clang's:\n\n";

[[noreturn]] void becomeClang(std::vector<const char *> arguments) {
  arguments.push_back(nullptr);
  execv(INVIVO_CLANG, const_cast<char **>(arguments.data()));
  std::fprintf(stderr, INVIVO_NAME ": cannot run '%s': %s; install clang-19\n",
               INVIVO_CLANG, std::strerror(errno));
  _exit(2);
}

/// Clang's comes first, which is where build systems look.
int printVersion() {
  if (fork() == 0)
    becomeClang({INVIVO_CLANG, "--version"});
  int status = 0;
  wait(&status);
  std::puts(INVIVO_NAME " " INVIVO_VERSION);
  return status == 0 ? 0 : 2;
}

} // namespace

int main(int count, char **given) {
  const std::string_view first = count > 1 ? given[1] : "";
  if (count == 2 && first == "--version")
    return printVersion();
  if (count == 2 && first == "--help") {
    std::fputs(help, stdout);
    std::fflush(stdout);
  }

  const std::string plugin = invivo::passPluginPath();
  const std::string frontendHalf = "-fplugin=" + plugin;
  const std::string passHalf = "-fpass-plugin=" + plugin;
  const std::string headers =
      "-idirafter" + invivo::headerFolderPath().string();
  std::vector<const char *> arguments = {INVIVO_CLANG};
  // The compiler proper only knows itself by its first argument.
  if (!first.starts_with("-cc1"))
    arguments.insert(arguments.end(),
                     {"--start-no-unused-arguments", frontendHalf.c_str(),
                      passHalf.c_str(), headers.c_str(),
                      "--end-no-unused-arguments"});
  arguments.insert(arguments.end(), given + 1, given + count);
  becomeClang(std::move(arguments));
}
