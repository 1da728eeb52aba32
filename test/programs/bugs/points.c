#include "bugs.h"

#include <stdio.h>
#include <string.h>

static int dispatch(const char *data, size_t size) {
  Bug *const *const groups[] = {memoryBugs, controlBugs, leakBugs};
  char name = 'A';
  for (size_t i = 0; size >= 2 && i < sizeof groups / sizeof *groups; ++i)
    for (Bug *const *bug = groups[i]; *bug; ++bug)
      if (data[0] == name++)
        return (*bug)(data + 1, size - 1, PLANTED && data[1] == '!');
  return 0;
}

int parseBuffer(const char *data, size_t size) { return dispatch(data, size); }

int parseString(const char *text) { return dispatch(text, strlen(text)); }

int parseFile(const char *path) {
  char content[64];
  FILE *file = fopen(path, "r");
  if (!file)
    return 0;
  const size_t size = fread(content, 1, sizeof content, file);
  fclose(file);
  return dispatch(content, size);
}
