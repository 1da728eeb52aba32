/* Neither number is quite a length. */
#include "lengths.h"

/* A size of 0 stands for a whole tile. */
int tileWrite(const unsigned char *data, size_t size) {
  int sum = 0;
  for (size_t i = 0; i < (size == 0 ? 32 : size); ++i)
    sum += data[i];
  return sum > 1000;
}

int commandNext(struct Command *command) {
  int flags = 0;
  for (const char *at = command->word; *at != 0; ++at)
    flags += *at == 'O' ? command->state : *at == 'v';
  return flags;
}
