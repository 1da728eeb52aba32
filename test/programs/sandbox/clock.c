#include "program.h"

#include <assert.h>
#include <time.h>
#include <unistd.h>

static time_t start;

void setUp(void) { start = time(NULL); }

int target(const char *data, size_t size) {
  const time_t now = time(NULL);
  assert(now >= start && now < start + 600);
  if (isTriggered(data, size)) {
    sleep(1000);
    assert(time(NULL) >= now + 1000);
  }
  return 0;
}
