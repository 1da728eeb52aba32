/* Hands the library the null that it returned. */
#include "document.h"

int main(void) {
  struct Document *document = parse("hello", 5);
  titleLength(document);
  destroy(document);
  return 0;
}
