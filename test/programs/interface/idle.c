/* A host that gives the library no data. */
#include "box.h"

int main(void) {
  boxFree(boxNew());
  return 0;
}
