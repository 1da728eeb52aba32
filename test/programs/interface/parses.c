#include "box.h"

int main(void) {
  Box *box = boxNew();
  const int status = boxParse(box, "plain text", 10);
  boxFree(box);
  return status < 0;
}
