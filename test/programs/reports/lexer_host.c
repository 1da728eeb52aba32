/* Gives the point some text, and then each of the named files. */
#include "program.h"

#include <stdio.h>

int main(int count, char **paths) {
  const char text[] = "int x = 0x1f + 2.5e3; /* c */ s += \"a\\n\" << 'b';";
  target(text, sizeof text - 1);
  for (int i = 1; i < count; ++i) {
    char content[4096];
    FILE *file = fopen(paths[i], "r");
    if (!file)
      return 1;
    target(content, fread(content, 1, sizeof content, file));
    fclose(file);
  }
  return 0;
}
