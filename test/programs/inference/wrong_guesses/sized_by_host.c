/* The host makes the output just large enough for its own input. */
#include <stdlib.h>

void parse(const char *text, char *out) {
  for (; *text; ++text) {
    if (*text == '!')
      *out++ = '\\';
    *out++ = *text;
  }
}

int main(void) {
  char *out = malloc(5);
  parse("hello", out);
  free(out);
  return 0;
}
