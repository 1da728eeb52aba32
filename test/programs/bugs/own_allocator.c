/* Two leaks and two huge requests, all through one wrapper of malloc. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

static void *docMalloc(size_t size) { return opaque(malloc(size)); }

static char *docStrdup(const char *text) {
  const size_t size = strlen(text) + 1;
  return memcpy(docMalloc(size), text, size);
}

int target(const char *data, size_t size) {
  const int part = size > 0 ? data[0] : 0;
  const size_t count = PLANTED ? 1UL << 40 : 1;
  void *block = NULL;
  if (part == 'n')
    block = docStrdup("name"); /* leak */
  if (part == 'v')
    block = docStrdup("value"); /* leak */
  if (part == 'r')
    free(docMalloc(count)); /* out-of-memory */
  if (part == 'c')
    free(docMalloc(count * 2)); /* out-of-memory */
  if (!PLANTED)
    free(block);
  return 0;
}
