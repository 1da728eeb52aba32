/* One recursion through a table, and an over-read in what is a function only
   without optimisation. */
#include "program.h"

#include <arpa/inet.h>

static volatile int depth;
static int value(const char *data);

static int list(const char *data) { return value(data) + depth; }
static int array(const char *data) { return value(data) - depth; }
static int table(const char *data) { return value(data) * depth; }

static int value(const char *data) {
  static int (*const readers[])(const char *) = {list, array, table};
  if (*data < '1' || *data > '3' || (!PLANTED && ++depth > 8))
    return 0;
  return readers[*data - '1'](data) ^ depth;
}

int target(const char *data, size_t size) {
  if (isTriggered(data, size) && size == 4 - PLANTED)
    return ntohs(*(const uint16_t *)(data + 2));
  return size > 0 ? value(data) : 0;
}
