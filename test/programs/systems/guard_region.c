/* A page that ends at a guard region, made before the capture or after it. */
#include "program.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { Page = 4096, InstallGuard = 102, RemoveGuard = 103 };
static char *page;
static int hasGuards;

static char *mapGuarded(void) {
  char *start = mmap(NULL, 3 * Page, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  start[2 * Page] = 7;
  /* Like glibc, it asks only once whether Linux has them. */
  if (!page)
    hasGuards = madvise(start + Page, Page, InstallGuard) == 0;
  if (hasGuards)
    madvise(start + Page, Page, InstallGuard);
  else
    mprotect(start + Page, Page, PROT_NONE);
  return start;
}

void setUp(void) { page = mapGuarded(); }

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
#ifdef LATE
  page = mapGuarded();
#endif
#ifdef LATE
  if (hasGuards)
    mprotect(page, 3 * Page, PROT_READ | PROT_WRITE);
#endif
  if (page[2 * Page] != 7)
    abort();
  page[Page - 1 + PLANTED] = 1;
  if (hasGuards && madvise(page + Page, Page, RemoveGuard) == 0)
    page[Page] = 1;
  return 0;
}
