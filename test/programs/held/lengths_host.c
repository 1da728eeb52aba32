#include "lengths.h"

int main(void) {
  const unsigned char tile[32] = {1, 2, 3};
  char word[] = "Of";
  struct Command command = {sizeof word, word};
  return tileWrite(tile, sizeof tile) + commandNext(&command) == 0;
}
