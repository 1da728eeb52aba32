/* One line faults for two reasons. Any input but the captured one does in a new
 * block what it does not in the host's own, which is doubtful. A long one that
 * starts with '!' is a bug anywhere. */
#include "program.h"

#include <stdlib.h>

static char line[32] = "hello, and some more words";

int parse(const char *data, size_t size) {
  const int isMoved = data != line && size > 0 && data[0] != 'h';
  const int isBad = PLANTED && size > 8 && isTriggered(data, size);
  if (isMoved || isBad)
    abort();
  return 0;
}

int main(void) { return parse(line, 26); }
