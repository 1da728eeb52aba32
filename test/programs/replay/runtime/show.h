/* Each program here prints what it sees of the system. A replay has to print
 * the same. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(*-reserved-*) */
#endif

#include "program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static inline long show(const char *call, long result) {
  printf("%s = %ld %s\n", call, result, result == -1 ? strerror(errno) : "");
  return result;
}
#define SHOW(call) show(#call, (long)(call))

static inline void showRead(int descriptor, size_t size) {
  char bytes[64] = "";
  SHOW(read(descriptor, bytes, size));
  puts(bytes);
}

static inline void showFile(const char *path) {
  const int descriptor = (int)show(path, open(path, O_RDONLY));
  showRead(descriptor, 60);
  close(descriptor);
}

#define TARGET                                                                 \
  int target(__attribute__((unused)) const char *data,                         \
             __attribute__((unused)) size_t size)
