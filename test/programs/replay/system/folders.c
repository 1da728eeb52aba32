#include "show.h"

#include <dirent.h>

static DIR *begun;

static void list(DIR *folder) {
  for (const struct dirent *entry; (entry = readdir(folder));)
    printf("%s %d\n", entry->d_name, entry->d_type);
}

/* More entries than the C library reads at once. */
void setUp(void) {
  mkdir("data/many", 0700);
  for (int i = 0; i < 400; ++i) {
    char name[200];
    snprintf(name, sizeof name, "data/many/%0100d", i);
    close(creat(name, 0600));
  }
  begun = opendir("data/many");
  if (!readdir(begun))
    abort();
}

TARGET {
  list(begun);
  DIR *folder = opendir("data");
  list(folder);
  unlink("data/text");
  rewinddir(folder);
  list(folder);
  SHOW(opendir("data/other") ? 0 : -1);
  return closedir(folder);
}
