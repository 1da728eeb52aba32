#include "show.h"

static int first, copy, apart, deleted;
static FILE *stream;

void setUp(void) {
  first = open("data/text", O_RDONLY);
  copy = dup(first);
  apart = open("data/text", O_RDONLY);
  lseek(first, 3, SEEK_SET);
  stream = fopen("data/large", "r");
  fgetc(stream);
  deleted = open("data/other", O_RDWR);
  unlink("data/other");
}

TARGET {
  showRead(first, 2);
  showRead(copy, 2);
  showRead(apart, 2);
  showRead(deleted, 9);
  SHOW(write(first, "x", 1));
  SHOW(lseek(copy, -1, SEEK_END));
  SHOW(fcntl(deleted, F_GETFL));
  long sum = 0;
  for (int byte; (byte = fgetc(stream)) != EOF;)
    sum += byte;
  SHOW(close(copy));
  SHOW(close(copy));
  SHOW(dup(apart));
  return (int)sum;
}
