/* A length of 0 says that the text is terminated. */
#include "program.h"

#include <string.h>

int parse(const char *text, size_t length) {
  if (length == 0)
    length = strlen(text);
  int lines = 0;
  for (size_t i = 0; i < length; ++i)
    if (text[i] == '\\' && i + 1 < length + PLANTED)
      lines += text[i + 1] == 'n';
  return lines;
}

int main(void) { return parse("some text", 9); }
