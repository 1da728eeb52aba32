/* Uses a document that failed to parse. */
#include "document.h"

int main(void) {
  struct Document *document = NULL;
  parseInto(&document, "hello", 5);
  titleLength(document);
  destroy(document);
  return 0;
}
