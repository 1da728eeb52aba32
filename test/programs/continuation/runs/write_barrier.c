#include "program.h"

#include <signal.h>
#include <sys/mman.h>

static char *page;

static void allowWrites(int number) {
  (void)number;
  mprotect(page, 4096, PROT_READ | PROT_WRITE); /* NOLINT(*-signal-handler) */
}

int target(const char *data, size_t size) {
  page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, allowWrites);
  if (isTriggered(data, size))
    *(volatile char *)page = 1;
  return 0;
}
