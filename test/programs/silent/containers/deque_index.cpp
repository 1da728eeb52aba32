#include "program.h"

#include <deque>

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  std::deque<long> queue(6, 1);
  queue.pop_back();
  return static_cast<int>(queue[4 + over]); /* container-overflow */
}
