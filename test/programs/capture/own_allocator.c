#include <stddef.h>

static _Alignas(16) char pool[1 << 20];
static size_t used;

void *malloc(size_t size) {
  void *block = pool + used;
  used += (size + 15) & ~(size_t)15;
  return block;
}

void *calloc(size_t count, size_t size) { return malloc(count * size); }

void free(void *block) { (void)block; }
