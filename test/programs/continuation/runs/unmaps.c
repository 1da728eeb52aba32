#include "decoder.h"

#include <string.h>
#include <sys/mman.h>

int main(void) {
  char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (target(memcpy(page + 8, "hello", 6), 5) && PLANTED)
    munmap(page, 4096);
  decode();
  return 0;
}
