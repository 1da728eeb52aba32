#include <stdlib.h>
#include <sys/mman.h>

struct Status {
  int errors;
};

int check(const char *data, size_t size, struct Status *status);

int main(void) {
#ifdef MAPS
  check("hello", 5,
        mmap(NULL, sizeof(struct Status), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
#else
  struct Status *status = calloc(1, sizeof *status);
  check("hello", 5, status);
  free(status);
#endif
  return 0;
}
