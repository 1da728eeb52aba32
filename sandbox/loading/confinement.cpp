#include "sandbox/loading/confinement.h"

#include <fcntl.h>
#include <gsl/util>
#include <seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace invivo::sandbox {

Result<> confineProcess(std::initializer_list<int> outputs) {
  const scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
  const auto release = gsl::finally([&] { seccomp_release(filter); });
  // Otherwise older kernels turn off speculation, at a cost to every execution.
  seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
  const auto allow = [&](int number, auto... conditions) {
    seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, sizeof...(conditions),
                     conditions...);
  };
  for (const int number :
       {SYS_brk,        SYS_mmap,          SYS_munmap,         SYS_mremap,
        SYS_mprotect,   SYS_madvise,       SYS_mincore,        SYS_read,
        SYS_lseek,      SYS_close,         SYS_fstat,          SYS_stat,
        SYS_newfstatat, SYS_getdents64,    SYS_futex,          SYS_getrusage,
        SYS_getrandom,  SYS_clock_gettime, SYS_gettimeofday,   SYS_getpid,
        SYS_gettid,     SYS_rt_sigaction,  SYS_rt_sigprocmask, SYS_rt_sigreturn,
        SYS_exit_group})
    allow(number);
  const auto equals = [](unsigned argument, scmp_datum_t value) {
    return scmp_arg_cmp{argument, SCMP_CMP_EQ, value};
  };
  for (const int descriptor : outputs) {
    allow(SYS_write, equals(0, descriptor));
    allow(SYS_writev, equals(0, descriptor));
  }
  allow(SYS_openat, scmp_arg_cmp{2, SCMP_CMP_MASKED_EQ,
                                 O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY});
  // For listing a folder through its descriptor.
  for (const int command : {F_GETFL, F_SETFD})
    allow(SYS_fcntl, equals(1, command));
  allow(SYS_kill, equals(0, getpid()));
  allow(SYS_tgkill, equals(0, getpid()));
  if (const int error = seccomp_load(filter))
    return fail("cannot confine the worker with seccomp: {}; run invivo where "
                "seccomp filters are allowed",
                std::generic_category().message(-error));
  return {};
}

} // namespace invivo::sandbox
