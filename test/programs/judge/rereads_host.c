/* If PLANTED, nothing has checked the file. */
#include "program.h"

#include <fcntl.h>
#include <unistd.h>

int loadFile(const char *path);
int share(void);

int main(void) {
  char first = 'a';
  if (!PLANTED &&
      (read(open("input", O_RDONLY), &first, 1) != 1 || first == '!'))
    return 1;
  return loadFile("input") + share() - 100;
}
