/* Its callback loses a block of its own. */
#include "document.h"

#include <stdlib.h>

static void take(char *text) {
  void *note = opaque(malloc(8));
  if (text[0] != '!')
    free(note);
  free(text);
}

int main(void) { return feed("hello", 5, take); }
