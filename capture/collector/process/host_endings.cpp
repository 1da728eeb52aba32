#include "capture/collector/process/host_endings.h"

#include "capture/collector/process/process_state.h"
#include "capture/image/queries/environment.h"
#include "typesys/support/text.h"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

namespace invivo {
namespace {

constexpr std::size_t mostNamed = 5;
/// By it, a test tells Automake, Meson and CTest that it does not apply.
constexpr int skipped = 77;

std::string commandOf(int id) {
  constexpr std::size_t mostWords = 8;
  std::ifstream words(fmt::format("/proc/{}/cmdline", id));
  std::vector<std::string> command;
  for (std::string word;
       command.size() <= mostWords && std::getline(words, word, '\0');)
    command.push_back(command.size() < mostWords ? word : "...");
  return joined(command, " ");
}

std::string environmentOf(int id) {
  std::ifstream entries(fmt::format("/proc/{}/environ", id));
  return {std::istreambuf_iterator(entries), {}};
}

} // namespace

std::string describeEnd(const std::string &command, int status,
                        const std::string &environment) {
  // A script may have added a secret to the process's environment, or have
  // taken one of ours out after putting it in the command.
  const SecretFinder secrets(environmentOf(getpid()) + environment);
  return fmt::format("'{}' {}", secrets.redact(command),
                     describeStatus(status));
}

std::string describeStatus(int status) {
  const char *name = status > 128 ? sigabbrev_np(status - 128) : nullptr;
  return name ? fmt::format("died of SIG{}", name)
              : fmt::format("ended with status {}", status);
}

bool isEndAfterStop(int status) {
  return status <= 128 || status == 128 + SIGTERM || status == 128 + SIGKILL;
}

void HostEndings::noteProcess(int id) {
  const std::lock_guard lock(mutex);
  Process &process = processes[id];
  const std::string program = programOf(id);
  if (process.program == program || program.empty())
    return;
  const auto parent = static_cast<int>(readStatusField(id, "PPid"));
  process = {commandOf(id), program, environmentOf(id),
             programOf(parent) == program ? parent : 0};
}

bool HostEndings::noteEnd(int id, int status) {
  const std::lock_guard lock(mutex);
  const auto found = processes.find(id);
  if (found == processes.end())
    return false;
  if (isStopping && isEndAfterStop(status))
    status = 0;
  found->second.status = status;
  if (status == 0)
    found->second.environment = std::string();
  return true;
}

void HostEndings::noteFault(int id, bool isInRuntime) {
  const std::lock_guard lock(mutex);
  if (const auto found = processes.find(id); found != processes.end())
    found->second.hasFaultInRuntime |= isInRuntime;
}

bool HostEndings::wasMeantToFail(const Process &process) const {
  const auto parent = processes.find(process.parent);
  return process.status != 0 && parent != processes.end() &&
         parent->second.status == 0;
}

std::set<int> HostEndings::expectedFailures() const {
  const std::lock_guard lock(mutex);
  std::set<int> ids;
  for (const auto &[id, process] : processes)
    if (wasMeantToFail(process))
      ids.insert(id);
  return ids;
}

std::vector<std::string> HostEndings::describeFailures() const {
  const std::lock_guard lock(mutex);
  // Deaths first.
  std::set<std::pair<bool, std::string>> failures;
  for (const auto &[id, process] : processes)
    if (process.status != 0 && process.status != skipped &&
        !process.command.empty() && !wasMeantToFail(process))
      failures.emplace(
          process.status <= 128,
          describeEnd(process.command, process.status, process.environment));
  std::vector<std::string> sentences;
  for (const auto &[hasExited, sentence] : failures)
    if (sentences.size() < mostNamed)
      sentences.push_back(sentence);
  if (failures.size() > mostNamed)
    sentences.push_back(counted(failures.size() - mostNamed, "more command") +
                        " failed");
  return sentences;
}

std::string HostEndings::describeRuntimesFault() const {
  const std::lock_guard lock(mutex);
  for (const auto &[id, process] : processes)
    if (process.hasFaultInRuntime && process.status != 0)
      return fmt::format(
          "{} after a fault inside invivo's own runtime; leave that "
          "program out of the command, and if it passes alone, report this as "
          "a bug of invivo's",
          describeEnd(process.command, process.status, process.environment));
  return {};
}

} // namespace invivo
