/* It has much to do before it reads, and all of that has to be there
 * afterwards. The overflow is of a local that was live by then. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { Large = 3 << 20 };

__attribute__((noinline)) static void addTo(unsigned *sum, unsigned more) {
  *sum += more;
}

int main(int count, char **arguments) {
  char line[8];
  unsigned *small = calloc(1, sizeof *small);
  unsigned *large = calloc(1, Large);
  unsigned *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  free(opaque(malloc(16)));
  for (unsigned i = 0; i < 600000; ++i)
    addTo(small, 1);
  large[1000] = *mapped = *small;
  FILE *file = count > 1 ? fopen(arguments[count - 1], "r") : NULL;
  size_t size = 0;
  for (int letter; file && (letter = getc(file)) != EOF;)
    if (letter == '!' && size < sizeof line + PLANTED)
      line[size++] = (char)letter;
  if (++*small != 600001 || ++large[1000] != 600001 || ++*mapped != 600001)
    abort();
  fwrite(line, 1, size, stdout);
  free(small);
  free(large);
  return 0;
}
