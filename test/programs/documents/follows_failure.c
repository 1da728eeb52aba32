/* Reads the result of a call that failed. */
#include "document.h"

int main(void) {
  struct Document *document = parse("hello", 5);
  const int isWrong = document->kind != 'h';
  destroy(document);
  return isWrong;
}
