/* empty MEGABYTES: fills a heap of that size, then calls what does nothing. */
#include <stdlib.h>
#include <string.h>

struct Block {
  struct Block *earlier;
};

static struct Block *volatile last;

__attribute__((noinline)) int empty(const char *data, size_t size) {
  return size > 0 && data[0] == 0;
}

int main(int count, char **arguments) {
  enum { BlockSize = 1 << 14 };
  for (long left = strtol(arguments[count - 1], NULL, 10) * 64; left > 0;
       --left) {
    struct Block *block = memset(malloc(BlockSize), 1, BlockSize);
    block->earlier = last;
    last = block;
  }
  return empty(strdup("seed"), 4);
}
