#include "tools/target/endings.h"

#include "typesys/support/files.h"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <thread>

// libFuzzer's own handlers. It would install them for signals and for a malloc
// that the guest's faults never reach.
void onAlarm() asm("_ZN6fuzzer6Fuzzer19StaticAlarmCallbackEv");
void onDeadlySignal() asm("_ZN6fuzzer6Fuzzer25StaticCrashSignalCallbackEv");
void onMalloc(const volatile void *block,
              std::size_t size) asm("_ZN6fuzzer10MallocHookEPVKvm");

namespace invivo::target {
namespace {

int reportDescriptor = STDERR_FILENO;
void (*onDeath)() = nullptr;
/// For libFuzzer to ask for.
std::string stacks;
std::string leak;
bool ignoresLeaks = false;
long discountedKilobytes = 0;

/// libFuzzer only asks about a test with more allocations than releases.
void hintAtLeak() { onMalloc(nullptr, 1); }

} // namespace

// NOLINTBEGIN(*-reserved-*,readability-identifier-naming)
extern "C" {
void __sanitizer_set_death_callback(void (*callback)()) { onDeath = callback; }
void __sanitizer_set_report_fd(void *descriptor) {
  reportDescriptor = static_cast<int>(addressOf(descriptor));
}
void __sanitizer_print_stack_trace() { show(stacks); }
int __sanitizer_acquire_crash_state() {
  static std::atomic_flag isTaken;
  return isTaken.test_and_set() ? 0 : 1;
}
int __real_getrusage(int who, rusage *usage);
int __wrap_getrusage(int who, rusage *usage) {
  const int result = __real_getrusage(who, usage);
  usage->ru_maxrss -= discountedKilobytes;
  return result;
}
void __lsan_disable() { ignoresLeaks = true; }
void __lsan_enable() { ignoresLeaks = false; }
int __lsan_do_recoverable_leak_check() {
  show(leak);
  return leak.empty() ? 0 : 1;
}
/// Triage tools look among the symbols for a name like this one.
[[gnu::noinline]] void __asan_on_error() { onDeath(); }
}
// NOLINTEND(*-reserved-*,readability-identifier-naming)

void show(std::string_view text) { writeAll(reportDescriptor, text); }

void discountMemorySoFar() {
  // As much as a small target of any kind takes.
  constexpr long usualKilobytes = 32 << 10;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  discountedKilobytes = std::max(usage.ru_maxrss - usualKilobytes, 0L);
}

bool repeatsLeak() {
  if (ignoresLeaks)
    hintAtLeak();
  else
    leak.clear();
  return ignoresLeaks;
}

void reportAndEnd(const Finding &finding, const Crash &crash,
                  const Settings &settings) {
  using sandbox::Fault;
  SanitizerReport report = sanitizerReport(finding, crash);
  // With it, -minimize_crash keeps to the same finding.
  if (settings.wantsToken)
    report.body += fmt::format("DEDUP_TOKEN: {}\n", finding.id);
  const std::string whole = report.heading + report.body + report.summary;
  stacks = report.body;
  switch (crash.fault) {
  case Fault::Leak:
    leak = whole;
    return hintAtLeak();
  case Fault::Timeout:
    // libFuzzer only ends on a timeout once its own clock agrees, and that
    // counts whole seconds.
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50)))
      onAlarm();
  case Fault::OutOfMemory:
    // This returns where libFuzzer has no limit.
    onMalloc(nullptr,
             std::max(crash.size + std::min(crash.bytesInUse, ~crash.size),
                      crash.memoryMegabytes * megabyte));
    break;
  case Fault::Abort:
    show(report.lastWords);
    onDeadlySignal();
    break;
  default:
    break;
  }
  show(fmt::format("{}=={}==ABORTING\n", whole, getpid()));
  __asan_on_error();
  if (settings.aborts) {
    std::signal(SIGABRT, SIG_DFL);
    std::abort();
  }
  _exit(settings.exitStatus);
}

} // namespace invivo::target
