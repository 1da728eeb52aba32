#include <stdlib.h>

int parse(const char *text, size_t length) {
  return length > 0 && text[0] == '!' && strtol(text + 1, NULL, 10) > 0;
}

int main(void) { return parse("12345", 5); }
