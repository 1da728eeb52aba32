// Calls about the process itself, and those that would reach beyond it.
#include "sandbox/kernel/process/process.h"

#include "sandbox/kernel/process/threads.h"

#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <linux/capability.h>

namespace invivo::sandbox {
namespace {

long exitProcess(const Call &call) {
  execution.status = call.integer(0) & 0xff;
  keepEndRegisters();
  endExecution(Ending::Exited);
}

long exchangeLimit(int resource, const rlimit *wanted, long old) {
  if (static_cast<std::size_t>(resource) >= process->limits.size())
    return -EINVAL;
  const rlimit before = process->limits[resource];
  if (wanted && wanted->rlim_cur > wanted->rlim_max)
    return -EINVAL;
  if (wanted && wanted->rlim_max > before.rlim_max && process->userId != 0)
    return -EPERM;
  if (wanted)
    process->limits[resource] = *wanted;
  return store(old, before);
}

long getAffinity(const Call &call) {
  const std::size_t size = alignUp(process->processors, 64) / 8;
  if (static_cast<unsigned>(call[1]) < size)
    return -EINVAL;
  const std::span mask = guestBytes(call[2], size, Access::Write);
  std::ranges::fill(mask, 0);
  for (unsigned i = 0; i < process->processors; ++i)
    mask[i / 8] |= static_cast<char>(1 << (i % 8));
  return static_cast<long>(size);
}

long setAffinity(const Call &call) {
  const std::span mask =
      guestBytes(call[2], static_cast<unsigned>(call[1]), Access::Read);
  return std::ranges::any_of(mask, std::identity()) ? 0 : -EINVAL;
}

long getRandom(const Call &call) {
  const int flags = call.integer(2);
  if ((flags & ~(GRND_NONBLOCK | GRND_RANDOM | GRND_INSECURE)) ||
      ((flags & GRND_RANDOM) && (flags & GRND_INSECURE)))
    return -EINVAL;
  fillRandom(guestBytes(call[0], call[1], Access::Write));
  return call[1];
}

long describeMachine(const Call &call) {
  constexpr std::uint64_t memory = 16ULL << 30;
  struct sysinfo machine{};
  machine.uptime = readClock(CLOCK_MONOTONIC).tv_sec;
  machine.totalram = machine.freeram = memory;
  machine.procs = machine.mem_unit = 1;
  return store(call[0], machine);
}

long control(const Call &call) {
  switch (call.integer(0)) {
  case PR_SET_NAME:
  case PR_SET_PDEATHSIG:
  case PR_SET_DUMPABLE:
  case PR_SET_TIMERSLACK:
  case PR_SET_KEEPCAPS:
  case PR_SET_NO_NEW_PRIVS:
    return 0;
  case PR_CAPBSET_READ:
    return call[1] <= CAP_AUDIT_READ ? 1 : -EINVAL;
  default:
    return refuseWhole(EINVAL, call);
  }
}

constexpr auto services = std::to_array<Service>({
    {SYS_exit_group, exitProcess},

    {SYS_umask,
     [](const Call &call) -> long {
       return std::exchange(process->fileModeMask, call[0] & 0777);
     }},
    {SYS_uname,
     [](const Call &call) { return store(call[0], process->names); }},
    {SYS_getrlimit,
     [](const Call &call) {
       return exchangeLimit(call.integer(0), nullptr, call[1]);
     }},
    {SYS_setrlimit,
     [](const Call &call) {
       return exchangeLimit(call.integer(0), call.pointer<rlimit>(1), 0);
     }},
    {SYS_prlimit64,
     [](const Call &call) {
       return exchangeLimit(call.integer(1), call.pointer<rlimit>(2), call[3]);
     }},
    {SYS_sched_getaffinity, getAffinity},
    {SYS_sched_setaffinity, setAffinity},
    {SYS_sched_getscheduler, succeed},
    {SYS_sched_getparam, [](const Call &call) { return store(call[1], 0); }},
    {SYS_getcpu,
     [](const Call &call) { return store(call[0], 0U) + store(call[1], 0U); }},
    {SYS_sysinfo, describeMachine},
    {SYS_prctl, control},
    {SYS_getrandom, getRandom},

    {SYS_vfork, refuseWith<EAGAIN>},
    {SYS_execve, refuseWith<EACCES>},
    {SYS_execveat, refuseWith<EACCES>},
    {SYS_wait4, refuseWith<ECHILD>},
    {SYS_waitid, refuseWith<ECHILD>},

    {SYS_chroot, refuseWith<EPERM>},
    {SYS_ptrace, refuseWith<EPERM>},

});

} // namespace

void fillRandom(std::span<char> bytes) {
  std::uint64_t state = process->randomState;
  for (char &byte : bytes) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    byte = static_cast<char>(state >> 56);
  }
  process->randomState = state;
}

std::span<const Service> processServices() { return services; }

} // namespace invivo::sandbox
