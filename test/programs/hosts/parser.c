/* The library of the hosts here. It never looks at its document. */
#include "program.h"

struct Document {
  long used;
  char rest[200];
};

int parse(struct Document *document, const char *text) {
  int count = document != NULL;
  for (; *text != 0; ++text)
    count += *text == 'l';
  return count;
}
