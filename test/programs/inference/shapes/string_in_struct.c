#include "program.h"

#include <stdlib.h>
#include <string.h>

struct Line {
  size_t length;
  size_t room;
  char *text;
};

int parse(struct Line *line) {
  return strchr(line->text, '!') ? line->text[line->room - 1 + PLANTED] : 0;
}

int main(void) {
  struct Line line = {5, 32, calloc(32, 1)};
  memcpy(line.text, "hello", 6);
  const int result = parse(&line);
  free(line.text);
  return result;
}
