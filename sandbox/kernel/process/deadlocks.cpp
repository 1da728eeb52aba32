// Only a ring is surely a deadlock. A thread that waits on a condition may just
// have been given too little input.
#include "sandbox/kernel/process/threads.h"

#include <pthread.h>

namespace invivo::sandbox {
namespace {

/// Null unless it waits for a mutex. The C library's has its futex first, and
/// names its owner.
const __pthread_mutex_s *awaitedMutex(const Thread &thread) {
  constexpr int contended = 2;
  const Wait &wait = thread.wait;
  const auto *mutex = pointerAt<__pthread_mutex_s>(wait.event);
  return wait.isOn() && wait.deadline == never && wait.event >= pageSize &&
                 wait.event % alignof(pthread_mutex_t) == 0 &&
                 pageSize - wait.event % pageSize >=
                     sizeof(__pthread_mutex_s) &&
                 mutex->__lock == contended && mutex->__nusers > 0
             ? mutex
             : nullptr;
}

/// The owner of its mutex, or the thread that it joins; or null.
Thread *awaitedBy(const Thread &thread) {
  const auto *mutex = awaitedMutex(thread);
  const bool waitsForGood = thread.wait.isOn() && thread.wait.deadline == never;
  Thread *found = nullptr;
  forEachThread([&](Thread &other) {
    if (mutex ? other.id == mutex->__owner
              : waitsForGood && other.idAddress != 0 &&
                    other.idAddress == thread.wait.event)
      found = &other;
  });
  return found;
}

/// 0 if the thread is in none.
std::uint32_t sizeOfRing(const Thread &thread) {
  const Thread *at = &thread;
  for (std::uint32_t size = 1; at && size <= threads->count; ++size)
    if (at = awaitedBy(*at); at == &thread)
      return size;
  return 0;
}

} // namespace

std::pair<Thread *, std::uint32_t> findDeadlock() {
  std::pair<Thread *, std::uint32_t> found{};
  // Synthesized calls may well take a lock twice, or never release it.
  if (continuation.isSynthesized || threads->lacksSome)
    return found;
  forEachThread([&](Thread &thread) {
    if (const std::uint32_t size =
            awaitedMutex(thread) ? sizeOfRing(thread) : 0;
        size > 0 &&
        (!found.first || thread.wait.event < found.first->wait.event))
      found = {&thread, size};
  });
  return found;
}

} // namespace invivo::sandbox
