#include "program.h"

struct Slice {
  const char *data;
  int size;
};

int parse(struct Slice slice) {
  return isTriggered(slice.data, slice.size)
             ? slice.data[slice.size - 1 + PLANTED]
             : 0;
}

int main(void) { return parse((struct Slice){"hello", 5}); }
