#include "scan.h"

static int total;
struct ScanState programsState = {&total};

int main(void) {
  return scanWith(&scanDefaults, "hello", 5) +
         scanInto(&programsState, "hello", 5, 1);
}
