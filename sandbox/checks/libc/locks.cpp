// A lock that is free takes no system call, yet it is around locks that the
// order of threads matters. So the schedule may act before one is taken, and
// after it is released.
#include "sandbox/checks/libc/checks.h"
#include "sandbox/kernel/process/threads.h"

#include <pthread.h>

namespace invivo::sandbox {
namespace {

template <Name Function, class Lock> int take(Lock *lock) {
  offerTurn();
  if (lock)
    writes(lock, sizeof *lock, Function.text);
  return callGuest<Function, int>(lock);
}

template <Name Function, class Lock> int release(Lock *lock) {
  if (lock)
    writes(lock, sizeof *lock, Function.text);
  const int result = callGuest<Function, int>(lock);
  offerTurn();
  return result;
}

template <Name Function, class Lock> Hook taking() {
  return hook<Function>(take<Function, Lock>);
}
template <Name Function, class Lock> Hook releasing() {
  return hook<Function>(release<Function, Lock>);
}

const std::array hooks = {
    taking<"pthread_mutex_lock", pthread_mutex_t>(),
    taking<"pthread_mutex_trylock", pthread_mutex_t>(),
    releasing<"pthread_mutex_unlock", pthread_mutex_t>(),
    taking<"pthread_rwlock_rdlock", pthread_rwlock_t>(),
    taking<"pthread_rwlock_wrlock", pthread_rwlock_t>(),
    releasing<"pthread_rwlock_unlock", pthread_rwlock_t>(),
};

} // namespace

std::span<const Hook> lockHooks() { return hooks; }

} // namespace invivo::sandbox
