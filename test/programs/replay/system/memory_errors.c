#include "show.h"

#include <sys/mman.h>

enum { Page = 4096, Private = MAP_PRIVATE | MAP_ANONYMOUS };

static char *early;

void setUp(void) { early = mmap(NULL, 3L * Page, PROT_READ, Private, -1, 0); }

static void showPages(char *start, size_t size) {
  unsigned char resident[4];
  SHOW(msync(start, size, MS_ASYNC));
  SHOW(mprotect(start, size, PROT_READ));
  SHOW(madvise(start, size, MADV_WILLNEED));
  SHOW(mincore(start, size, resident));
  SHOW(munlock(start, size));
}

TARGET {
  char *fresh = mmap(NULL, 3L * Page, PROT_READ, Private, -1, 0);
  char *const both[] = {early, fresh};
  for (int i = 0; i < 2; ++i) {
    char *pages = both[i];
    showPages(pages, 3L * Page);
    showPages(pages + 1, 1);
    SHOW(munmap(pages + Page, Page));
    SHOW(munmap(pages + Page, Page));
    showPages(pages + Page, 1);
    showPages(pages, 3L * Page);
    showPages(pages + Page, 0);
    SHOW(mremap(pages + Page, Page, 2L * Page, MREMAP_MAYMOVE));
    SHOW(mmap(pages, Page, PROT_READ, Private | MAP_FIXED_NOREPLACE, -1, 0));
    SHOW(mmap(pages + Page, Page, PROT_READ, Private | MAP_FIXED, -1, 0) ==
         pages + Page);
    showPages(pages, 3L * Page);
  }
  showPages(NULL, 1);
  SHOW(msync(fresh, 1, MS_ASYNC | MS_SYNC));
  SHOW(mprotect(fresh, 1, 0x40));
  SHOW(madvise(fresh, 1, 999));
  SHOW(munmap(fresh, 0));
  SHOW(mremap(fresh, Page, Page, 0x80));
  SHOW(mmap(NULL, Page, PROT_READ, MAP_ANONYMOUS, -1, 0));
  SHOW(mmap(NULL, Page, PROT_READ, MAP_PRIVATE, 99, 0));
  SHOW(mmap(NULL, Page, PROT_READ, MAP_PRIVATE, open("data", O_RDONLY), 0));

  const int file = open("data/text", O_RDONLY);
  SHOW(mprotect(mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0), 1, PROT_WRITE));
  SHOW(mprotect(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, 0), 1, PROT_WRITE));
  char *shown = mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0);
  SHOW(madvise(shown, 1, MADV_FREE));
  SHOW(*(char *)mremap(shown, Page, 9L * Page, MREMAP_MAYMOVE));
  SHOW(madvise(fresh, 1, MADV_REMOVE));
  SHOW(mprotect(fresh, 1, PROT_READ | PROT_GROWSDOWN));
  SHOW(munmap(fresh, Page));
  SHOW(mmap(fresh, Page, PROT_READ, Private | MAP_FIXED_NOREPLACE, -1, 0) ==
       fresh);
  SHOW(mmap(NULL, 1, PROT_READ, Private | MAP_SHARED, -1, 0));
  SHOW(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file, -Page));
  SHOW(mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open("/dev/null", O_RDONLY), 0));
  SHOW(mlockall(0));
  char *block = malloc(100);
  SHOW(msync(block - (size_t)block % Page, 1, MS_ASYNC));
  free(block);
  return 0;
}
