// The system calls that take a path, of which the collector is told before they
// run. It saves what they are about to see or change.
#pragma once

#include "capture/image/newer_calls.h"

#include <sys/syscall.h>

#include <array>
#include <cstdint>

namespace invivo {

/// A folder's descriptor and a path, by their positions among the arguments.
struct PathOperand {
  static constexpr int none = -1;
  int folder = none;
  int path = none;
};

struct WatchedCall {
  enum class Use : std::uint8_t {
    /// Needs only the status.
    Look,
    /// The flags follow the path.
    Open,
    /// Needs the content too.
    Keep,
    /// The content is lost if it succeeds.
    Destroy,
  };
  long number;
  Use use;
  PathOperand first;
  PathOperand second;
};

inline constexpr auto watchedCalls = [] {
  using enum WatchedCall::Use;
  constexpr PathOperand plain{.path = 0};
  constexpr PathOperand relative{0, 1};
  return std::to_array<WatchedCall>({
      {SYS_open, Open, plain},
      {SYS_openat, Open, relative},
      {SYS_openat2, Keep, relative},
      {SYS_creat, Destroy, plain},
      {SYS_truncate, Keep, plain},
      {SYS_stat, Look, plain},
      {SYS_lstat, Look, plain},
      {SYS_newfstatat, Look, relative},
      {SYS_statx, Look, relative},
      {SYS_statfs, Look, plain},
      {SYS_access, Look, plain},
      {SYS_faccessat, Look, relative},
      {SYS_faccessat2, Look, relative},
      {SYS_readlink, Look, plain},
      {SYS_readlinkat, Look, relative},
      {SYS_inotify_add_watch, Look, {.path = 1}},
      {SYS_chdir, Look, plain},
      {SYS_chmod, Look, plain},
      {SYS_fchmodat, Look, relative},
      {fchmodat2Number, Look, relative},
      {SYS_chown, Look, plain},
      {SYS_lchown, Look, plain},
      {SYS_fchownat, Look, relative},
      {SYS_utimensat, Look, relative},
      {SYS_mkdir, Look, plain},
      {SYS_mkdirat, Look, relative},
      {SYS_rmdir, Destroy, plain},
      {SYS_unlink, Destroy, plain},
      {SYS_unlinkat, Destroy, relative},
      {SYS_rename, Look, plain, {.path = 1}},
      {SYS_renameat, Look, relative, {2, 3}},
      {SYS_renameat2, Look, relative, {2, 3}},
      {SYS_link, Look, plain, {.path = 1}},
      {SYS_linkat, Look, relative, {2, 3}},
      {SYS_symlink, Look, {.path = 1}},
      {SYS_symlinkat, Look, {1, 2}},
  });
}();

} // namespace invivo
