// Calls about the process itself, and those that would reach beyond it.
#include "sandbox/kernel/process/process.h"

#include "sandbox/kernel/process/threads.h"

#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/sysinfo.h>

#include <algorithm>

namespace invivo::sandbox {
namespace {

long exitProcess(const Call &call) {
  execution.status = call.integer(0) & 0xff;
  const greg_t *registers = currentProcessor->context.uc_mcontext.gregs;
  const auto valueOf = [&](int name) -> Address { return registers[name]; };
  endRegisters = {{},
                  {valueOf(REG_RBX), valueOf(REG_RBP), valueOf(REG_R12),
                   valueOf(REG_R13), valueOf(REG_R14), valueOf(REG_R15)},
                  valueOf(REG_RSP)};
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
    return 0;
  default:
    return refuseWhole(EINVAL, call);
  }
}

template <auto Field> long get(const Call & /*call*/) {
  return process->*Field;
}
/// No other process is known.
template <auto Field> long getIfOwn(const Call &call) {
  return call.integer(0) == 0 || call.integer(0) == process->id ||
                 call.integer(0) == process->parentId
             ? process->*Field
             : -ESRCH;
}
template <auto Field> long getThree(const Call &call) {
  return store(call[0], process->*Field) + store(call[1], process->*Field) +
         store(call[2], process->*Field);
}

constexpr auto services = std::to_array<Service>({
    {SYS_exit_group, exitProcess},
    {SYS_getpid, get<&Process::id>},
    {SYS_getppid, get<&Process::parentId>},
    {SYS_getpgrp, get<&Process::processGroup>},
    {SYS_getpgid, getIfOwn<&Process::processGroup>},
    {SYS_getsid, getIfOwn<&Process::session>},
    {SYS_getuid, get<&Process::userId>},
    {SYS_geteuid, get<&Process::userId>},
    {SYS_getgid, get<&Process::groupId>},
    {SYS_getegid, get<&Process::groupId>},
    {SYS_getresuid, getThree<&Process::userId>},
    {SYS_getresgid, getThree<&Process::groupId>},
    {SYS_getgroups, succeed},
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

    {SYS_fork, refuseWith<EAGAIN>},
    {SYS_vfork, refuseWith<EAGAIN>},
    {SYS_execve, refuseWith<EACCES>},
    {SYS_execveat, refuseWith<EACCES>},
    {SYS_wait4, refuseWith<ECHILD>},
    {SYS_waitid, refuseWith<ECHILD>},
    {SYS_setuid, refuseWith<EPERM>},
    {SYS_setgid, refuseWith<EPERM>},
    {SYS_setsid, refuseWith<EPERM>},
    {SYS_setpgid, refuseWith<EPERM>},
    {SYS_chroot, refuseWith<EPERM>},
    {SYS_ptrace, refuseWith<EPERM>},
    {SYS_socket, refuseWith<EACCES>},
    {SYS_socketpair, refuseWith<EMFILE>},
    {SYS_connect, refuseWith<EACCES>},
    {SYS_bind, refuseWith<EACCES>},
    {SYS_listen, refuseWith<EADDRINUSE>},
    {SYS_accept, refuseWith<ECONNABORTED>},
    {SYS_accept4, refuseWith<ECONNABORTED>},
    {SYS_sendto, refuseWith<ECONNRESET>},
    {SYS_sendmsg, refuseWith<ECONNRESET>},
    {SYS_sendmmsg, refuseWith<ECONNRESET>},
    {SYS_recvfrom, refuseWith<ECONNRESET>},
    {SYS_recvmsg, refuseWith<ECONNRESET>},
    {SYS_recvmmsg, refuseWith<ECONNRESET>},
    {SYS_shutdown, refuseWith<ENOTCONN>},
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
