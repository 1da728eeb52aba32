#include <stdlib.h>

struct Status {
  int errors;
};

int check(const char *data, size_t size, struct Status *status);

int main(void) {
  struct Status *status = calloc(1, sizeof *status);
  check("hello", 5, status);
  free(status);
  return 0;
}
