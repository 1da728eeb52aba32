#include "program.h"

#include <coroutine>
#include <cstdlib>

namespace {

struct Task {
  // NOLINTBEGIN(readability-identifier-naming,readability-convert-member-*)
  struct promise_type {
    Task get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  // NOLINTEND(readability-identifier-naming,readability-convert-member-*)
  std::coroutine_handle<> handle;
};

int over;
int sum;
Task task;

Task readWords() {
  const auto *word = static_cast<char *>(opaque(std::calloc(8, 1)));
  for (;;) {
    co_await std::suspend_always();
    sum += word[7 + over]; /* heap-buffer-overflow */
  }
}

} // namespace

void setUp() { task = readWords(); }

int target(const char *data, size_t size) {
  over = PLANTED && isTriggered(data, size);
  task.handle.resume();
  return sum;
}
