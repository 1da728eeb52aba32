#include "handle.h"

static int answer(const struct Part *part) { return part->count + 38; }
int (*volatile visitor)(const struct Part *) = answer;

int main(void) {
  const struct Handle *handle = handleOpen("open sesame");
  return (int)handleSize(handle) + (visitor(handle->part) != 42);
}
