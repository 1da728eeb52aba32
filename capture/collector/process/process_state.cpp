#include "capture/collector/process/process_state.h"

#include "typesys/support/files.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <chrono>
#include <fstream>

namespace invivo {
namespace {

namespace fs = std::filesystem;

template <class Clock> std::uint64_t nanosecondsNow() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

std::vector<Descriptor> readDescriptors(const Path &process) {
  std::vector<Descriptor> descriptors;
  std::error_code ignored;
  for (const auto &entry : fs::directory_iterator(process / "fd", ignored)) {
    const Path number = entry.path().filename();
    Descriptor descriptor{.number = std::stoi(number),
                          .target = fs::read_symlink(entry, ignored)};
    struct stat status{};
    stat(entry.path().c_str(), &status);
    descriptor.mode = status.st_mode;
    std::string label;
    std::ifstream(process / "fdinfo" / number) >> label >> descriptor.offset >>
        label >> std::oct >> descriptor.flags;
    descriptors.push_back(std::move(descriptor));
  }
  std::ranges::sort(descriptors, {}, &Descriptor::number);
  return descriptors;
}

} // namespace

ProcessState readProcessState(int processId) {
  const Path process = fmt::format("/proc/{}", processId);
  std::error_code ignored;
  ProcessState state{
      .workingFolder = fs::read_symlink(process / "cwd", ignored),
      .descriptors = readDescriptors(process),
      .userId = geteuid(),
      .groupId = getegid(),
      .realNanoseconds = nanosecondsNow<std::chrono::system_clock>(),
      .monotonicNanoseconds = nanosecondsNow<std::chrono::steady_clock>()};
  std::ifstream command(process / "cmdline");
  for (std::string word; std::getline(command, word, '\0');)
    state.command.push_back(word);
  return state;
}

std::string programOf(int processId) {
  std::error_code ignored;
  return fs::read_symlink(fmt::format("/proc/{}/exe", processId), ignored);
}

std::uint32_t readStatusField(int id, std::string_view name, int base) {
  std::ifstream status(fmt::format("/proc/{}/status", id));
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(name) && line[name.size()] == ':')
      return std::strtoul(&line[name.size() + 1], nullptr, base);
  return 0;
}

void describeSystem(int processId, Surroundings &surroundings) {
  surroundings.fileModeMask = readStatusField(processId, "Umask", 8);
  surroundings.parentId = readStatusField(processId, "PPid");
  surroundings.threads = readStatusField(processId, "Threads");
  surroundings.processGroup = getpgid(processId);
  surroundings.session = getsid(processId);
  if (cpu_set_t set; sched_getaffinity(processId, sizeof set, &set) == 0)
    surroundings.processors = CPU_COUNT(&set);
  timespec used{};
  if (clockid_t clock = 0; clock_getcpuclockid(processId, &clock) == 0)
    clock_gettime(clock, &used);
  surroundings.processorNanoseconds =
      used.tv_sec * 1'000'000'000 + used.tv_nsec;
  utsname names{};
  uname(&names);
  surroundings.systemNames = {names.sysname, names.nodename, names.release,
                              names.version, names.machine,  names.domainname};
  for (int resource = 0; resource < RLIM_NLIMITS; ++resource) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    prlimit(processId, static_cast<__rlimit_resource>(resource), nullptr,
            &limit);
    surroundings.resourceLimits.push_back({limit.rlim_cur, limit.rlim_max});
  }
}

} // namespace invivo
