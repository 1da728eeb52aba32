#include <assert.h>
#include <stddef.h>

#ifndef REQUIRED
#define REQUIRED (size > 0)
#endif

int parse(const char *data, size_t size) {
  assert(REQUIRED);
  return data[0] == 0;
}

int main(void) { return parse("hello", 5); }
