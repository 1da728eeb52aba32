#include "tools/commands/wrapper/gcc_only.h"

#include "typesys/support/subprocess.h"

#include <fcntl.h>
#include <unistd.h>

namespace invivo {
namespace {

/// For a `gcc` that is a link to us.
constexpr const char *trialVariable = "INVIVO_TRIES_GCC";

/// Nothing if they may hide an output, or read what Clang has used up.
std::optional<std::vector<std::string>>
withoutOutputs(const std::vector<std::string> &arguments) {
  std::vector<std::string> kept = {"-fsyntax-only", "-o", "/dev/null"};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string &word = arguments[i];
    std::error_code ignored;
    if (word == "-" || word.starts_with('@') || word.starts_with("--output") ||
        word.starts_with("/dev/std") || std::filesystem::is_fifo(word, ignored))
      return std::nullopt;
    if (word == "-o" || word == "-MF" || word == "-MT" || word == "-MQ")
      ++i;
    else if (std::ranges::none_of(
                 std::array{"-o", "-M", "-Wp,-M", "-save-temps", "-fdump-"},
                 [&](const char *start) { return word.starts_with(start); }))
      kept.push_back(word);
  }
  return kept;
}

bool succeeds(std::vector<std::string> command,
              const std::vector<std::string> &arguments) {
  const FileDescriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  command.insert(command.end(), arguments.begin(), arguments.end());
  auto process =
      Subprocess::start({.command = command,
                         .environment = {{trialVariable, "1"}},
                         .descriptors = {{STDIN_FILENO, nothing.get()},
                                         {STDOUT_FILENO, nothing.get()},
                                         {STDERR_FILENO, nothing.get()}}});
  return process && process->wait() == 0;
}

} // namespace

bool doesOnlyGccAccept(const std::string &gcc, const std::string &clang,
                       const std::vector<std::string> &arguments) {
  const auto trial = withoutOutputs(arguments);
  // Clang may have failed later, as in linking.
  return trial && !std::getenv(trialVariable) && succeeds({gcc}, *trial) &&
         !succeeds({clang, "-Qunused-arguments"}, *trial);
}

} // namespace invivo
