/* Linked thousands of times. Each copy joins the list of many_files.c. */
#include "many_files.h"

static int look(const char *data, size_t size, unsigned isOn) {
  if (isOn && size > 1 && data[1] == 'a') {
    joinCount += 2;
    return 1;
  }
  return 0;
}

__attribute__((constructor)) static void join(void) {
  lookers[joinCount++] = look;
}
