/* It maps one file, seeks in another, and reads settings that the library never
 * sees. It stops wherever a file is not the same by each way to look at it. */
#include "letters.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int count, char **arguments) {
  FILE *settings = fopen("settings", "r");
  if (count != 3 || !settings)
    return 2;
  putchar(getc(settings));
  const int first = open(arguments[1], O_RDONLY);
  const int second = open(arguments[2], O_RDONLY);
  struct stat status;
  if (fstat(first, &status) != 0 || status.st_size == 0)
    return 2;
  const char *mapped =
      mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, first, 0);
  char last = 0;
  char beyond[1];
  if (lseek(first, -1, SEEK_END) != status.st_size - 1 ||
      read(first, &last, 1) != 1 || last != mapped[status.st_size - 1] ||
      read(first, beyond, 1) != 0)
    beyond[count] = 0;
  int state = 0;
  takeLetter(&state, mapped[0]);
  if (lseek(second, -1, SEEK_END) >= 0 && read(second, &last, 1) == 1)
    takeLetter(&state, last);
  return 0;
}
