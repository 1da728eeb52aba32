#include "program.h"

#include <stdlib.h>
#include <wchar.h>

int target(const char *data, size_t size) {
  wchar_t *text = opaque(malloc(2 * sizeof *text));
  text[0] = L'a';
  text[1] = PLANTED && isTriggered(data, size) ? L'b' : 0;
  const size_t length = wcslen(text); /* here */
  free(text);
  return length > 1;
}
