#include "sandbox/checks/cancellable_calls.h"

#include "sandbox/guest/control.h"
#include "sandbox/kernel/system_calls.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include <array>

namespace invivo::sandbox {
namespace {

template <long Number>
long makeCancellable(long first, long second, long third, long fourth) {
  pointerAt<void()>(guestTestCancel)();
  const std::optional<long> result =
      serveWithoutTrap(Number, {{first, second, third, fourth}});
  if (!result)
    return pointerAt<long(long, long, long, long, long, long, long)>(
        guestCancellableCall)(first, second, third, fourth, 0, 0, Number);
  if (*result >= 0)
    return *result;
  guestErrno() = static_cast<int>(-*result);
  return -1;
}

long openCancellably(long path, long flags, long mode) {
  return makeCancellable<SYS_openat>(AT_FDCWD, path, flags, mode);
}

const std::array cancellables = {
    Hook{"read", addressOf(makeCancellable<SYS_read>)},
    Hook{"write", addressOf(makeCancellable<SYS_write>)},
    Hook{"pread64", addressOf(makeCancellable<SYS_pread64>)},
    Hook{"close", addressOf(makeCancellable<SYS_close>)},
    Hook{"openat64", addressOf(makeCancellable<SYS_openat>)},
    Hook{"open64", addressOf(openCancellably)},
};

} // namespace

std::span<const Hook> cancellableHooks() { return cancellables; }

} // namespace invivo::sandbox
