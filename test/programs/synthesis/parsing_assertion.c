// An assertion in the called function's own body, after it has parsed its data.
#include "handle.h"

#include <assert.h>

#define MARK(at) (data[at] < 'a' ? ++marks : 0)
#define FOUR_MARKS(at)                                                         \
  (MARK(at), MARK((at) + 1), MARK((at) + 2), MARK((at) + 3))

int rulerParse(const uint8_t *data, size_t size) {
  volatile int marks = 0;
  if (size <= 20)
    return -1;
  FOUR_MARKS(0);
  FOUR_MARKS(4);
  FOUR_MARKS(8);
  FOUR_MARKS(12);
  FOUR_MARKS(16);
  if (marks < 20)
    return -1;
  assert(!PLANTED || data[20] >= 'a'); /* abort */
  return 0;
}
