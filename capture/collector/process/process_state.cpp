#include "capture/collector/process/process_state.h"

#include "typesys/support/files.h"
#include "typesys/support/processors.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <chrono>
#include <fcntl.h>
#include <fstream>
#include <iterator>
#include <sstream>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <thread>
#include <utility>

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

std::string readStatusLine(int id, std::string_view name) {
  std::ifstream status(fmt::format("/proc/{}/status", id));
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(name) && line[name.size()] == ':')
      return line.substr(name.size() + 1);
  return "";
}

std::vector<std::uint32_t> readIds(int id, std::string_view name) {
  std::istringstream line(readStatusLine(id, name));
  return {std::istream_iterator<std::uint32_t>(line), {}};
}

} // namespace

ProcessState readProcessState(int processId) {
  const Path process = fmt::format("/proc/{}", processId);
  std::error_code ignored;
  ProcessState state{
      .workingFolder = fs::read_symlink(process / "cwd", ignored),
      .descriptors = readDescriptors(process),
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
  return std::strtoul(readStatusLine(id, name).c_str(), nullptr, base);
}

bool isDeniedTo(int thread, const Path &folder, const std::string &path) {
  // The last of a line is the one for files.
  const std::vector<std::uint32_t> users = readIds(thread, "Uid");
  if (users.empty() || users.back() == geteuid())
    return users.empty();
  const std::vector<std::uint32_t> ownGroups = readIds(thread, "Gid");
  const std::vector<std::uint32_t> groups = readIds(thread, "Groups");
  const FileDescriptor start(open(folder.c_str(), O_PATH | O_CLOEXEC));
  bool isDenied = true;
  // These calls change only the thread that makes them.
  std::jthread([&] {
    if (ownGroups.empty() ||
        syscall(SYS_setgroups, groups.size(), groups.data()) != 0)
      return;
    setfsgid(ownGroups.back());
    setfsuid(users.back());
    isDenied = std::cmp_not_equal(setfsuid(-1), users.back()) ||
               (faccessat(start.get(), path.c_str(), R_OK, AT_EACCESS) != 0 &&
                errno == EACCES);
  }).join();
  return isDenied;
}

void describeSystem(int processId, Surroundings &surroundings) {
  surroundings.fileModeMask = readStatusField(processId, "Umask", 8);
  surroundings.parentId = readStatusField(processId, "PPid");
  surroundings.threads = readStatusField(processId, "Threads");
  surroundings.processGroup = getpgid(processId);
  surroundings.session = getsid(processId);
  surroundings.processors = countProcessors(processId);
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
