#include "capture/runtime/watch.h"

#include "capture/runtime/protocol.h"
#include "capture/runtime/raw_syscall.h"
#include "capture/runtime/watched_calls.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#include <cerrno>

namespace invivo::runtime {
namespace {

using protocol::watchedCalls;
using protocol::WatchState;

/// By hand, as the runtime may bring no library into the host.
constexpr auto filter = [] {
  constexpr std::uint8_t count = watchedCalls.size();
  constexpr std::uint16_t load = BPF_LD | BPF_W | BPF_ABS;
  constexpr std::uint16_t jumpIfEqual = BPF_JMP | BPF_JEQ | BPF_K;
  std::array<sock_filter, count + 5> code = {
      {{load, 0, 0, offsetof(seccomp_data, arch)},
       {jumpIfEqual, 0, count + 1, AUDIT_ARCH_X86_64},
       {load, 0, 0, offsetof(seccomp_data, nr)}}};
  for (std::uint8_t i = 0; i < count; ++i)
    code[3 + i] = {jumpIfEqual, static_cast<std::uint8_t>(count - i), 0,
                   watchedCalls[i].number};
  code[count + 3] = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
  code[count + 4] = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_USER_NOTIF};
  return code;
}();

long installFilter() {
  constexpr unsigned always =
      SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_TSYNC |
      SECCOMP_FILTER_FLAG_TSYNC_ESRCH | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  // From Linux 5.19: a signal does not interrupt a call that is being served.
  constexpr unsigned waitKillable = 1U << 5;
  const sock_fprog program{filter.size(),
                           const_cast<sock_filter *>(filter.data())};
  const auto install = [&](unsigned flags) {
    return rawSyscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
  };
  const long listener = install(always | waitKillable);
  return listener == -EINVAL ? install(always) : listener;
}

} // namespace

void startWatch(const Channel &channel) {
  if (rawSyscall(SYS_faccessat, protocol::watchProbe, 0, 0) == 1) {
    channel.send(WatchState::Inherited);
    return;
  }
  long listener = installFilter();
  if (listener == -EACCES) {
    rawSyscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    listener = installFilter();
  }
  channel.send(listener < 0 ? WatchState::Unavailable : WatchState::Started);
  if (listener < 0)
    return;
  channel.sendDescriptors(std::array{static_cast<int>(listener)});
  rawSyscall(SYS_close, listener);
}

} // namespace invivo::runtime
