/* Takes a part out of the document, and does not free it. */
#include "document.h"

int main(void) {
  struct Document *document = parse("hello", 5);
  if (document)
    takeComment(document);
  destroy(document);
  return 0;
}
