/* A library with a point for each way of getting at a file. With PLANTED, each
 * overflows a table on a line that starts with '!'. */
#include "reader.h"

#include <assert.h>
#include <sys/stat.h>
#include <unistd.h>

static int check(int first) {
  static char table[4];
  return ((char *)opaque(table))[first == '!' ? 3 + PLANTED : 0];
}

int readStream(FILE *stream) {
  const long start = ftell(stream);
  const int first = fgetc(stream);
  /* In a file, going back finds the same content. */
  if (start >= 0 && fseek(stream, start, SEEK_SET) == 0)
    assert(fgetc(stream) == first);
  return check(first);
}

int readDescriptor(int fd) {
  char first = 0;
  return read(fd, &first, 1) < 0 ? -1 : check(first);
}

int readPath(const char *path, const char *mode) {
  struct stat status;
  FILE *stream = fopen(path, mode);
  assert(stream && stat(path, &status) == 0);
  if (mode[0] != 'r')
    return fclose(stream);
  const int result = readStream(stream);
  fseek(stream, 0, SEEK_END);
  assert(ftell(stream) == status.st_size);
  return fclose(stream) + result;
}

int prompt(const char *greeting) {
  return check(getchar()) + (greeting[0] == '?');
}
