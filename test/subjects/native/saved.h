#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* In a block of exactly its size. */
static inline char *readSaved(const char *path, size_t *size) {
  struct stat status;
  FILE *file = fopen(path, "rb");
  if (!file || stat(path, &status) != 0) {
    perror(path);
    exit(2);
  }
  char *bytes = malloc(status.st_size);
  *size = fread(bytes, 1, status.st_size, file);
  fclose(file);
  return bytes;
}
