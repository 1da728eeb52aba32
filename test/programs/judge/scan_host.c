#include "scan.h"

int main(void) {
  int total = 0;
  struct ScanState state = {&total};
  return scanWith(&scanDefaults, "hello", 5) + scanInto(&state, "hello", 5);
}
