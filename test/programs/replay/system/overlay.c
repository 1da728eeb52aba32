#include "show.h"

static void append(const char *path, const char *text) {
  FILE *file = fopen(path, "a");
  SHOW(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

TARGET {
  append("data/text", "more");
  showFile("data/text");
  SHOW(open("data/new", O_CREAT | O_EXCL | O_WRONLY, 0600));
  SHOW(open("data/new", O_CREAT | O_EXCL | O_WRONLY, 0600));
  SHOW(rename("data/other", "data/new"));
  showFile("data/other");
  showFile("data/new");
  SHOW(link("data/new", "data/twin"));
  SHOW(truncate("data/twin", 2));
  SHOW(unlink("data/twin"));
  showFile("data/new");
  SHOW(rmdir("data/inner"));
  SHOW(rename("data/inner", "data/moved"));
  SHOW(rename("data/moved", "data/moved/below"));
  SHOW(mkdir("data/inner", 0700));
  SHOW(symlink("../moved/deep", "data/inner/link"));
  SHOW(chdir("data/inner"));
  showFile("link");
  showFile("deep");
  char path[4096];
  puts(getcwd(path, sizeof path));
  SHOW(unlink("../large"));
  showFile("../large");
  FILE *scratch = tmpfile();
  SHOW(pwrite(fileno(scratch), "end", 3, 100000));
  SHOW(lseek(fileno(scratch), 0, SEEK_END));
  return 0;
}
