#include "program.h"

int target(const char *data, size_t size) {
  char name[8] = {0};
  for (size_t i = 0; i < size && i < sizeof name + PLANTED; ++i)
    name[i] = data[i]; /* here */
  return name[0];
}
