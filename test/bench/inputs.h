/* The files of a folder, each in a block of its exact size. */
#pragma once

#include <dirent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct Input {
  uint8_t *data;
  size_t size;
};

static struct Input inputs[1 << 16];
static size_t inputCount;

static void readInputs(const char *folder) {
  struct dirent **names;
  const int count = scandir(folder, &names, NULL, alphasort);
  for (int i = 0; i < count && inputCount < 1 << 16; ++i) {
    char path[4096];
    struct stat status;
    snprintf(path, sizeof path, "%s/%s", folder, names[i]->d_name);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
      continue;
    FILE *file = fopen(path, "rb");
    struct Input *input = &inputs[inputCount++];
    input->data = malloc(status.st_size);
    input->size = fread(input->data, 1, status.st_size, file);
    fclose(file);
  }
  if (inputCount == 0)
    abort();
}
