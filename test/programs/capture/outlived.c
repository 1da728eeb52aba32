#include "program.h"

#include <fcntl.h>
#include <unistd.h>

/* Leaves a child behind, which opens a file once the test tells it to. */
int target(const char *data, size_t size) {
  if (fork() != 0)
    return isTriggered(data, size);
  for (int i = 0; i < 3000 && access("go", F_OK) != 0; ++i)
    usleep(10000);
  _exit(open("done", O_CREAT | O_WRONLY, 0600) < 0);
}
