#include "program.h"

struct Slice {
  size_t size;
  const char *data;
};

int parse(const struct Slice *slice) {
  return isTriggered(slice->data, slice->size)
             ? slice->data[slice->size - 1 + PLANTED]
             : 0;
}

int main(void) { return parse(&(struct Slice){5, "hello"}); }
