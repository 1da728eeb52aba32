#include "show.h"

#include <sys/mman.h>

static char *old, *oldShared, *oldReadOnly;

static char *mapFile(const char *path, int sharing) {
  return mmap(NULL, 4096, PROT_READ | PROT_WRITE, sharing, open(path, O_RDWR),
              0);
}
static char *mapZeros(char *at, size_t size) {
  return mmap(at, size, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0);
}

void setUp(void) {
  oldReadOnly =
      mmap(NULL, 4096, PROT_READ, MAP_SHARED, open("data/other", O_RDONLY), 0);
  old = memset(mapZeros(NULL, 12288), 'o', 12288);
  oldShared = mapFile("data/inner/deep", MAP_SHARED);
}

TARGET {
  puts(oldReadOnly);
  char *copy = mapFile("data/text", MAP_PRIVATE);
  copy[0] = 'P';
  char *shared = mapFile("data/other", MAP_SHARED);
  shared[0] = 'S';
  oldShared[0] ^= 1;
  showFile("data/text");
  showFile("data/other");
  showFile("data/inner/deep");
  SHOW(pwrite(open("data/other", O_WRONLY), "W", 1, 1));
  printf("%s %s %s\n", copy, shared, oldReadOnly);

  char *grown = mapZeros(NULL, 4096);
  SHOW(grown[9]++);
  grown = mremap(grown, 4096, 1 << 20, MREMAP_MAYMOVE);
  SHOW(grown[9] + grown[99999]);
  SHOW(madvise(grown, 4096, MADV_DONTNEED) + grown[9]);
  SHOW(munmap(grown, 1 << 20));

  SHOW(old[0] + old[4096] + old[8192]);
  SHOW(mapZeros(old, 4096)[0]);
  SHOW(madvise(old + 4096, 4096, MADV_DONTNEED) + old[4096]);
  return munmap(old + 8192, 4096);
}
