#include "typesys/support/subprocess.h"

#include <fcntl.h>
#include <gsl/util>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace invivo {
namespace {

std::vector<char *> pointersTo(std::vector<std::string> &strings) {
  std::vector<char *> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string &string : strings)
    pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

FileDescriptor descriptorOf(pid_t process) {
  return FileDescriptor(static_cast<int>(syscall(SYS_pidfd_open, process, 0)));
}

void sendSignal(const FileDescriptor &process, int number) {
  syscall(SYS_pidfd_send_signal, process.get(), number, nullptr, 0);
}

} // namespace

Subprocess::Subprocess(pid_t id) : process(id), exited(descriptorOf(id)) {}

Result<Subprocess> Subprocess::start(const Options &options) {
  std::vector<std::string> environment;
  for (char **entry = environ; *entry; ++entry) {
    const std::string text = *entry;
    if (!options.environment.contains(text.substr(0, text.find('='))))
      environment.push_back(text);
  }
  for (const auto &[name, value] : options.environment)
    environment.push_back(fmt::format("{}={}", name, value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const auto cleanUp =
      gsl::finally([&] { posix_spawn_file_actions_destroy(&actions); });
  // Copies above every target, so that no source is overwritten before its
  // turn.
  std::vector<FileDescriptor> copies;
  for (const auto &[target, source] : options.descriptors) {
    copies.emplace_back(fcntl(source, F_DUPFD_CLOEXEC,
                              options.descriptors.rbegin()->first + 1));
    posix_spawn_file_actions_adddup2(&actions, copies.back().get(), target);
  }

  if (!options.workingFolder.empty()) {
    if (access((options.workingFolder / ".").c_str(), X_OK) != 0)
      return fileError("run in", options.workingFolder, errno);
    posix_spawn_file_actions_addchdir_np(&actions,
                                         options.workingFolder.c_str());
  }

  std::vector<std::string> command = options.command;
  pid_t id = 0;
  if (const int error = posix_spawnp(&id, command.front().c_str(), &actions,
                                     nullptr, pointersTo(command).data(),
                                     pointersTo(environment).data()))
    return fileError("run", command.front(), error);
  Subprocess child(id);
  if (!child.exited)
    return fail("cannot watch '{}': invivo needs Linux 5.11 or later",
                command.front());
  return child;
}

Subprocess::~Subprocess() {
  if (process == 0)
    return;
  signal(SIGKILL);
  wait();
}

double Subprocess::processorSeconds() const {
  timespec used{};
  if (clockid_t clock = 0; clock_getcpuclockid(process, &clock) == 0)
    clock_gettime(clock, &used);
  return static_cast<double>(used.tv_sec) +
         static_cast<double>(used.tv_nsec) / 1e9;
}

void Subprocess::signal(int number) const {
  // By descriptor: a program that embeds us may reap all of its children, and
  // the number may then be another's.
  if (process != 0 && exited)
    sendSignal(exited, number);
  else if (process != 0)
    kill(process, number);
}

int Subprocess::wait() {
  // P_PIDFD, which glibc has since 2.36.
  constexpr auto byDescriptor = static_cast<idtype_t>(3);
  siginfo_t ending{};
  TEMP_FAILURE_RETRY(exited
                         ? waitid(byDescriptor, exited.get(), &ending, WEXITED)
                         : waitid(P_PID, process, &ending, WEXITED));
  process = 0;
  const bool wasKilled =
      ending.si_code == CLD_KILLED || ending.si_code == CLD_DUMPED;
  return ending.si_status + (wasKilled ? 128 : 0);
}

} // namespace invivo
