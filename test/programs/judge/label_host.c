/* Sets a label to the file that is named, or else to a text of its own.
 * -oFILE then makes that file empty. */
#include "label.h"

#include <stdio.h>

int main(int count, char **words) {
  char text[16] = "hello";
  size_t size = 5;
  FILE *file = count > 1 ? fopen(words[1], "rb") : NULL;
  if (file) {
    size = fread(text, 1, sizeof text, file);
    fclose(file);
  }
  if (count > 2)
    fclose(fopen(words[2] + 2, "w"));
  struct Label *label = labelNew(12);
  labelSet(label, text, size);
  labelFree(label);
  return 0;
}
