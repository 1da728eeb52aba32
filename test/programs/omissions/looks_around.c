/* Looks for the file that its input names, and for one that exists. */
#include "program.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int target(const char *data, size_t size) {
  char name[32];
  char link[32];
  struct stat status;
  snprintf(name, sizeof name, "folder/absent%.*s", (int)size % 8, data);
  int count = access(name, R_OK) + stat(name, &status) +
              (int)readlink(name, link, sizeof link) + stat("host.c", &status);
  FILE *file = fopen(isTriggered(data, size) ? "folder/extra" : name, "r");
  if (file)
    count += fclose(file);
  return count;
}
