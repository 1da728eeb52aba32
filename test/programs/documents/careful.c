/* Uses the library as it should. */
#include "document.h"

int main(void) {
  struct Document *document = NULL;
  if (parseInto(&document, "hello", 5) == 0)
    render(document);
  destroy(document);
  return 0;
}
