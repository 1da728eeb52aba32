#include "box.h"

int main(void) {
  const Key *first = keyNew(0x5eed1e55c0ffee);
  const Key *second = keyNew(0xdecafbadf00d);
  Box *box = boxNew();
  const int status = boxUnlock(box, first, second);
  boxFree(box);
  return status;
}
