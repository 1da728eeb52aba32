#include "driver.h"

struct Document *xmlReadMemory(const char *, int, const char *, const char *,
                               int);
void xmlFreeDoc(struct Document *);
void xmlInitParser(void);
void xmlSetGenericErrorFunc(void *, void (*)(void *, const char *, ...));

enum { NoErrors = 1 << 5, NoWarnings = 1 << 6, NoNetwork = 1 << 11 };

static void ignore(void *context, const char *format, ...) {
  (void)context;
  (void)format;
}

__attribute__((constructor)) static void setUp(void) {
  xmlInitParser();
  xmlSetGenericErrorFunc(NULL, ignore);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct Document *document =
      xmlReadMemory((const char *)data, (int)size, "in.xml", NULL,
                    NoErrors | NoWarnings | NoNetwork);
  invivo_assume(document);
  xmlFreeDoc(document);
  return 0;
}
