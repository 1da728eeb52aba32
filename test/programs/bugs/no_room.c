/* One function is not ready for a capacity of 0, which shows at three lines.
   The other is out by one, at any capacity. */
#include "program.h"

#include <stdio.h>
#include <string.h>

static void putNumber(char *out, size_t room, int number) {
  snprintf(out, room, "%d", number);
}

int describe(const char *name, char *out, size_t capacity) {
  if (!PLANTED && capacity == 0)
    return -1;
  memset(out, 0, capacity);
  const size_t room = (capacity - 1) & 0xff;
  if (name[0] == 'n')
    putNumber(out, room, name[1]);
  else if (name[0] == 'y')
    strncpy(out, "yes", room);
  else
    snprintf(out, room, "%s?", name);
  return 0;
}

int copy(const char *name, char *out, size_t capacity) {
  const size_t length = strlen(name);
  if (length + !PLANTED > capacity)
    return -1;
  for (size_t i = 0; i <= length; ++i)
    out[i] = name[i];
  return 0;
}

int main(void) {
  char out[16];
  return describe(opaque("other"), out, sizeof out) ||
         copy(opaque("abc"), out, sizeof out);
}
