/* A lone string, beside arguments that must keep the host's values. */
#include "program.h"

#include <assert.h>
#include <string.h>

static int settings;

int parse(int *context, const char *text, int flags, double scale) {
  assert(context == &settings && flags == 2 && scale == 0.5);
  const size_t length = strlen(text);
  return isTriggered(text, length) ? text[length + PLANTED] : 0;
}

int main(void) { return parse(&settings, "hello", 2, 0.5); }
