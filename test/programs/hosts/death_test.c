/* Its child breaks the point's contract, and is meant to die. */
#include "program.h"

#include <sys/wait.h>
#include <unistd.h>

int count(int *table, const char *data, size_t size);

int main(void) {
  static int table[256];
  int status = count(table, "hello", 5);
  if (fork() == 0)
    _exit(count(NULL, "hello", 5));
  wait(&status);
  /* With PLANTED, the death is a test's failure. */
  return WIFSIGNALED(status) == PLANTED;
}
