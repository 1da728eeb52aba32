#include "capture/collector/process/thread_holder.h"

#include "capture/image/queries/native_symbols.h"

#include <cpuid.h>
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <thread>

namespace invivo {
namespace {

constexpr std::chrono::seconds patience{2};

/// It has yet to make its call, or has been interrupted in it.
bool isStillInCall(int thread, const user_regs_struct &registers) {
  // The kernel's own errors, from ERESTART_RESTARTBLOCK to ERESTARTSYS.
  constexpr long firstRestart = -516;
  constexpr long lastRestart = -512;
  __ptrace_syscall_info info{};
  ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info);
  const auto result = static_cast<long>(registers.rax);
  return static_cast<long>(registers.orig_rax) >= 0 &&
         (info.op == PTRACE_SYSCALL_INFO_ENTRY ||
          (result >= firstRestart && result <= lastRestart));
}

void readVectors(int thread, SavedThread &saved) {
  ptrace(PTRACE_GETFPREGS, thread, 0, saved.floatingPoint.data());
  // No function counts on the others across a system call.
  if (saved.wasInCall)
    return;
  std::string area(4 * pageSize, '\0');
  iovec room{area.data(), area.size()};
  if (ptrace(PTRACE_GETREGSET, thread, NT_X86_XSTATE, &room) != 0)
    return;
  const char partsInUse = area[saved.floatingPoint.size()];
  for (const std::uint32_t part : {2, 5, 6, 7}) {
    unsigned size = 0;
    unsigned offset = 0;
    unsigned unused = 0;
    if ((partsInUse >> part & 1) != 0 &&
        __get_cpuid_count(0xd, part, &size, &offset, &unused, &unused) != 0)
      saved.vectors[part] = area.substr(offset, size);
  }
}

} // namespace

std::vector<int> listThreads(int process) {
  std::vector<int> threads;
  std::error_code gone;
  for (std::filesystem::directory_iterator task(
           fmt::format("/proc/{}/task", process), gone);
       task != std::filesystem::directory_iterator(); task.increment(gone))
    threads.push_back(std::stoi(task->path().filename()));
  return threads;
}

char stateOf(int process, int thread) {
  std::string line;
  std::getline(
      std::ifstream(fmt::format("/proc/{}/task/{}/stat", process, thread)),
      line);
  const std::size_t end = line.rfind(") ");
  return end == std::string::npos ? 'X' : line[end + 2];
}

void ThreadHolder::noteCall(int thread, long number) {
  if (number >= 0 && number != SYS_restart_syscall)
    lastCalls[thread] = number;
}

bool ThreadHolder::hasEnded(int thread) const {
  const char state = stateOf(process, thread);
  return state == 'Z' || state == 'X';
}

std::optional<int> ThreadHolder::interrupt(int thread) const {
  ptrace(PTRACE_INTERRUPT, thread, 0, 0);
  const Clock::time_point end = Clock::now() + patience;
  for (unsigned look = 1; Clock::now() < end; ++look) {
    siginfo_t event{};
    waitid(P_PID, thread, &event, WSTOPPED | WNOHANG | __WALL | __WNOTHREAD);
    if (event.si_pid == thread)
      return event.si_status;
    if (look % 16 == 0 && hasEnded(thread))
      break;
    std::this_thread::yield();
  }
  return std::nullopt;
}

/// The sandbox replaces the runtime's allocator and the vDSO, and overwrites
/// the entries and the system calls of some of the system's functions.
bool ThreadHolder::canResume(int thread, const user_regs_struct &registers,
                             bool isInCall, bool isImpatient) const {
  const auto codeAt = [&](Address address) {
    const auto found = std::ranges::find_if(
        code, [&](const auto &one) { return one.range.contains(address); });
    return found == code.end() ? CodeMapping() : *found;
  };
  const CodeMapping own = codeAt(registers.rip);
  const auto number = static_cast<long>(registers.orig_rax);
  // There it waits for the collector, and takes a failure for a no.
  if (own.isRuntime())
    return isInCall && (number == SYS_read || number == SYS_connect);
  if (isInCall)
    return number != SYS_clone && number != SYS_clone3 && number != SYS_vfork;
  if (number >= 0 || own.path == "[vdso]" ||
      readMemory(thread, registers.rip - callInstruction.size(),
                 callInstruction.size()) == callInstruction)
    return false;
  return !isSystem({.path = own.path}) ||
         (isImpatient &&
          !codeAt(readValue<Address>(thread, registers.rsp)).isRuntime());
}

SavedThread ThreadHolder::describe(int thread, user_regs_struct registers,
                                   bool isInCall) const {
  if (isInCall) {
    const auto last = lastCalls.find(thread);
    registers.rip -= callInstruction.size();
    registers.rax =
        registers.orig_rax == SYS_restart_syscall && last != lastCalls.end()
            ? last->second
            : registers.orig_rax;
  }
  const user_regs_struct &own = registers;
  SavedThread saved{thread,
                    isInCall,
                    {own.r8, own.r9, own.r10, own.r11, own.r12, own.r13,
                     own.r14, own.r15, own.rdi, own.rsi, own.rbp, own.rbx,
                     own.rdx, own.rax, own.rcx, own.rsp, own.rip, own.eflags},
                    own.fs_base};
  ptrace(PTRACE_GETSIGMASK, thread, sizeof saved.blockedSignals,
         &saved.blockedSignals);
  readVectors(thread, saved);
  return saved;
}

bool ThreadHolder::holdOne(int thread, std::vector<SavedThread> &saved) {
  constexpr unsigned patientTries = 200;
  // On a busy machine, each try takes a time slice.
  constexpr unsigned leastTries = 5000;
  for (unsigned tries = 0; const auto status = interrupt(thread); ++tries) {
    interruptions.restartWait(thread);
    const user_regs_struct registers = registersOf(thread);
    const bool isInCall = isStillInCall(thread, registers);
    // With any other stop, a signal or a new thread is on its way.
    const bool isPlain = *status == (SIGTRAP | 0x80) ||
                         *status == (SIGTRAP | PTRACE_EVENT_STOP << 8);
    const bool isFinishing = interruptions.isFinishing(thread);
    if (isPlain && !isFinishing &&
        canResume(thread, registers, isInCall, tries > patientTries)) {
      held[thread] = *status;
      saved.push_back(describe(thread, registers, isInCall));
      return true;
    }
    resume(thread, *status);
    // It may well wait for the caller.
    if (isFinishing && tries > patientTries)
      return false;
    if (tries > leastTries && Clock::now() > deadline)
      return false;
    std::this_thread::sleep_for(std::chrono::microseconds(tries % 16));
  }
  return hasEnded(thread);
}

std::optional<std::vector<SavedThread>> ThreadHolder::hold(int caller) {
  code = listCode(caller);
  deadline = Clock::now() + patience;
  std::vector<SavedThread> saved;
  std::set<int> tried = {caller};
  // Until then, a thread can start another.
  for (bool foundNew = true; std::exchange(foundNew, false);)
    for (const int thread : listThreads(process)) {
      if (!tried.insert(thread).second)
        continue;
      foundNew = true;
      if (!holdOne(thread, saved)) {
        release();
        return std::nullopt;
      }
    }
  return saved;
}

void ThreadHolder::release() {
  for (const auto &[thread, status] : std::exchange(held, {}))
    resume(thread, status);
}

} // namespace invivo
