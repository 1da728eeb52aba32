/* The library checks a file's size when it opens it, and then gets its path
 * again. With PLANTED the host opens it only after that. */
#include "program.h"

#include <assert.h>
#include <stdio.h>

FILE *openChecked(const char *path);
int loadIndex(const char *path);
int readLast(FILE *file);

#ifdef LIBRARY
FILE *openChecked(const char *path) {
  FILE *file = fopen(path, "r");
  char head[8];
  if (!file || setvbuf(file, NULL, _IONBF, 0) != 0)
    return NULL;
  return fread(head, 1, sizeof head, file) == sizeof head || PLANTED ? file
                                                                     : NULL;
}

int loadIndex(const char *path) {
  FILE *file = fopen(path, "r");
  const int first = file ? fgetc(file) : EOF;
  return file && fclose(file) == 0 && first != EOF;
}

int readLast(FILE *file) {
  const int last = fseek(file, 7, SEEK_SET) == 0 ? fgetc(file) : EOF;
  assert(last != EOF);
  return last;
}
#else
int main(void) {
  FILE *early = PLANTED ? NULL : openChecked("data");
  loadIndex("data");
  FILE *file = PLANTED ? openChecked("data") : early;
  return !file || readLast(file) != '8';
}
#endif
