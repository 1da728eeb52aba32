/* A name leads back to the entry that holds it. PLANTED keeps the name instead,
   and reads past its end. */
#include "program.h"

#include <string.h>

struct Entry {
  int *value;
  long spare[2];
  char name[8];
};

static int five = 5;
static struct Entry first = {&five, {0}, "first"};
static const char *lastName;

const char *firstName(void) { return first.name; }

const void *entryOf(const char *name) {
  lastName = name;
  return PLANTED ? (const char *)&first : name - offsetof(struct Entry, name);
}

int valueOf(const void *entry) {
  if (PLANTED)
    return lastName[strlen(lastName) + 1];
  return *((const struct Entry *)entry)->value;
}
