/* Uses all that it is given, and looks at its middle first. With PLANTED, a
 * '!' or a long input spoils the next call. */
#include "program.h"

static const char *volatile mode = "plain";

int target(const char *data, size_t size) {
  if (size == 0 || mode[0] + data[size / 2] == 0)
    return 0;
#ifdef LONGEST
  const int isSpoilt = size > LONGEST;
#else
  const int isSpoilt = isTriggered(data, size);
#endif
  if (PLANTED && isSpoilt)
    mode = NULL;
  return (int)size;
}
