#include "show.h"

#include <sys/mman.h>

static unsigned char *reserved;
static _Alignas(4096) char table[4096];

void setUp(void) {
  reserved = mmap(NULL, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

TARGET {
  static const unsigned char returnSeven[] = {0xb8, 7, 0, 0, 0, 0xc3};
  SHOW(mprotect(reserved, 4096, PROT_READ | PROT_WRITE));
  SHOW(reserved[0]);
  memcpy(reserved, returnSeven, sizeof returnSeven);
  SHOW(mprotect(reserved, 4096, PROT_READ | PROT_EXEC));
  SHOW(((int (*)(void))reserved)());

  const int zeros = open("/dev/zero", O_RDONLY);
  char *block = aligned_alloc(4096, 4096);
  SHOW(++table[0] + (block[0] = 1));
  SHOW(mprotect(table, 4096, PROT_READ) + mprotect(block, 4096, PROT_READ));
  SHOW(read(zeros, table, 1));
  SHOW(read(zeros, block, 1));
  return mprotect(table + 1, 1, PROT_READ);
}
