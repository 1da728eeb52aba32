/* Twelve points. Only parseDeep has more to reach, one step after another, and
 * parseSlowly hangs on most inputs if that is planted. */
#include "program.h"

static volatile int sink;

#define SHALLOW(name)                                                          \
  int name(const char *data, size_t size) { return size > 0 && data[0] == 'x'; }

SHALLOW(check0)
SHALLOW(check1)
SHALLOW(check2)
SHALLOW(check3)
SHALLOW(check4)
SHALLOW(check5)
SHALLOW(check6)
SHALLOW(check7)
SHALLOW(check8)
SHALLOW(check9)

int parseDeep(const char *data, size_t size) {
  for (size_t i = 0; i < size && i < 32; ++i) {
    if (data[i] == 'A')
      sink = 1;
    if (data[i] == '{' && i > 8)
      sink = 2;
    if (data[i] == '}' && i > 16)
      sink = 3;
    if (data[i] == '%' && sink == 3)
      sink = 4;
  }
  return sink;
}

int parseSlowly(const char *data, size_t size) {
  while (PLANTED && size > 6 && data[0] != 0)
    sink = 5;
  return 0;
}
