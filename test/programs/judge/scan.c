#include "scan.h"
#include "program.h"

static int isNotLetter(int letter) { return letter < 'A'; }

const struct ScanOptions scanDefaults = {isNotLetter};

#if PLANTED
/* Clang refuses this unless it is told not to. */
long scanAddress = &scanDefaults;
#endif

int scanWith(const struct ScanOptions *options, const char *data, size_t size) {
  return size > 0 && options->isBlank(data[0]) ? data[size - 1 + PLANTED] : 0;
}

int scanInto(struct ScanState *state, const char *data, size_t size,
             ScanBool isStrict) {
  if (isStrict && isTriggered(data, size))
    *state->total += data[size - 1 + PLANTED];
  return *state->total;
}
