#include "program.h"

int load(void);

int main(void) {
  target("hello", 5);
  load();
  return 0;
}
