/* Calls that are legal only because the function does not follow its pointers,
 * which the capture must not follow either. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
  int mode;
} Options;

int parse(const Options *options, const char *data, size_t size, int isDry) {
  return isDry ? 0 : options->mode + (memchr(data, '!', size) != NULL);
}

int main(void) {
  Options options = {1};
  char *closed =
      mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *small = calloc(4, 1);
  int total = 0;
  for (int i = 0; i < 5; ++i)
    total += parse(&options, "a few words", 6 + i, 0);
  total += parse((Options *)closed, closed, 100, 1);
  total += parse((Options *)8, NULL, 100, 1);
  total += parse(&options, small, (size_t)1 << 40, 1);
  total += parse(&options, "constant", (size_t)-1, 1);
  printf("%d\n", total);
  free(small);
  return 0;
}
