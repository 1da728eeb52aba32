#include "options.h"

int main(void) {
  int flags = 0;
  int entry = 7;
  Box *box = boxNew();
  boxSetAll(box, BoxFlags, 0, BoxEnd);
  boxGet(box, BoxFlags, &flags);
  boxSet(box, BoxFlags, 1);
  boxSet(box, BoxScale, 0.5);
  boxSet(box, BoxName, "name");
  boxSet(box, BoxTable, 1, &entry);
  const int sum = boxParse(box, "50% off", 7);
  boxFree(box);
  return sum < 0;
}
