/* Reads three variables, each in another way, and only asks whether a fourth is
 * set. With an empty value, it aborts. */
#include "program.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *early;

void setUp(void) {
  char *wiped = getenv("WIPED");
  char *list = getenv("LIST");
  early = getenv("EARLY");
  /* Neither change may hide a value from the export. */
  if (wiped && list) {
    explicit_bzero(wiped, strlen(wiped));
    list[strcspn(list, ":")] = 0;
  }
}

int target(const char *data, size_t size) {
  const char *path = getenv("AS_PATH");
  const char *rare = getenv("RARE");
  if (!early || *early == 0 || !getenv("ONLY_SET") || !path ||
      access(path, F_OK) != 0 ||
      (isTriggered(data, size) && (!rare || *rare == 0)))
    abort();
  return 0;
}
