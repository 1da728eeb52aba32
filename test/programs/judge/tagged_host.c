#include "label.h"

#include <stdio.h>

int parseTag(const char *tag);

int main(int count, char **words) {
  char tag[5] = "";
  FILE *file = count > 1 ? fopen(words[1], "rb") : NULL;
  if (!file)
    return 1;
  const int size = fread(tag, 1, 4, file) == 4 ? parseTag(tag) : 0;
  fclose(file);
  labelFree(labelNew(size + 1));
  return 0;
}
