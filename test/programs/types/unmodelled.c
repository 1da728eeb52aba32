#include "program.h"

#include <assert.h>

struct Handle;
union Value {
  long number;
  const char *text;
};

static int answer(void) { return 42; }

int parse(struct Handle *handle, int (*callback)(void), union Value value,
          const char *data, size_t size) {
  assert(handle == (void *)&answer && callback == answer && value.number == 7);
  return isTriggered(data, size);
}

int main(void) {
  return parse((void *)&answer, answer, (union Value){7}, "hello", 5);
}
