#include "show.h"

static void showStatus(const char *path) {
  struct stat status = {0};
  show(path, stat(path, &status));
  printf("%o %ld %ld %lu\n", status.st_mode, status.st_size, status.st_mtime,
         status.st_ino);
}

TARGET {
  SHOW(open("data/text", O_CREAT | O_EXCL | O_TRUNC | O_WRONLY, 0600));
  showFile("data/text");
  showFile("data/link");
  showFile("data/inner/../other");
  showFile("data/absent");
  showFile("data/text/below");
  showFile("/proc/self/comm");
  showStatus("data/large");
  showStatus("data/inner");
  showStatus("data/loop");
  SHOW(access("data/text", X_OK));
  char path[4096] = "";
  SHOW(readlink("data/link", path, 99));
  puts(path);
  puts(realpath("data/link", path));
  puts(getcwd(path, sizeof path));
  const int folder = open("data", O_RDONLY | O_DIRECTORY);
  showRead(openat(folder, "inner/deep", O_RDONLY), 9);
  return 0;
}
