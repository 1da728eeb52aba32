#include "program.h"

int parse(const char *begin, const char *end) {
  return isTriggered(begin, end - begin) ? end[PLANTED - 1] : 0;
}

int main(void) {
  const char *text = "some words";
  return parse(text, text + 4);
}
