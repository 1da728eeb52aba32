/* Its callback does not free what it is given. */
#include "document.h"

#include <stdlib.h>

static void take(char *text) {
  if (text[0] != '!')
    free(text);
}

int main(void) { return feed("hello", 5, take); }
