/* Returns early without giving up its share, which it gets as a result or, with
   INTO, through a parameter. */
#include "document.h"

__attribute__((noinline)) static void show(struct Document *document) {
  char *volatile title = NULL;
#ifdef INTO
  retainTitleInto(document, (char **)&title);
#else
  title = retainTitle(document);
#endif
  if (title && document->kind != '?')
    releaseTitle(document);
  title = NULL;
}

int main(void) {
  struct Document *document = parse("hello", 5);
  if (document)
    show(document);
  destroy(document);
  return 0;
}
