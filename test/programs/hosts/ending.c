/* Ends as its argument says, before or after the point. */
#include "program.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct Document;
int parse(struct Document *document, const char *text);

int main(int count, char **arguments) {
  const char *how = count > 1 ? arguments[1] : "";
  if (strcmp(how, "early") == 0)
    raise(SIGSEGV);
  const int status = parse(NULL, "hello");
  if (strcmp(how, "abort") == 0)
    abort();
  if (strcmp(how, "runtime") == 0) {
    /* Takes away the records that the capture's allocator keeps of a block. */
    char *block = opaque(malloc(100));
    munmap(block - (size_t)block % (1 << 20), 4096);
    free(block);
  }
  return strcmp(how, "fail") == 0 ? status + 1 : 0;
}
