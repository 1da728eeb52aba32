/* Does not clean up after a failure. */
#include "document.h"

__attribute__((noinline)) static void use(void) {
  struct Document *document = NULL;
  if (parseInto(&document, "hello", 5) == 0) {
    render(document);
    destroy(document);
  }
  *(struct Document *volatile *)&document = NULL;
}

int main(void) {
  use();
  return 0;
}
