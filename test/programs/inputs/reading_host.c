/* Calls the point that its argument names, after reading some of the input. */
#include "reader.h"

#include <string.h>
#include <unistd.h>

int main(int count, char **arguments) {
  const char *way = arguments[count - 1];
  char skipped[2];
  if (strcmp(way, "readPath") == 0)
    return readPath("written", "w") + readPath("text", "r");
  if (strcmp(way, "readDescriptor") == 0)
    return read(0, skipped, 2) < 0 ? 1 : readDescriptor(0);
  getchar();
  getchar();
  if (count > 2)
    ungetc('u', stdin);
  return strcmp(way, "prompt") == 0 ? prompt("hello") : readStream(stdin);
}
