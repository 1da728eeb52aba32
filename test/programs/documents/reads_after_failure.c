/* Reads a field that the failed call has freed. */
#include "document.h"

__attribute__((noinline)) int initialOf(const struct Document *document) {
  return document->title[0];
}

int main(void) {
  struct Document *document = NULL;
  parseInto(&document, "hello", 5);
  const int isWrong = initialOf(document) != 't';
  destroy(document);
  return isWrong;
}
