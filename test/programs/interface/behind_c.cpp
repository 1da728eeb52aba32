// A C interface to C++ code, all of which is exported.
extern "C" {
#include "box.h"
}

struct Box {
  int sum = 0;
};

int digitAt(const char *digits, int index) { return digits[index] - '0'; }

Box *boxNew() { return new Box; }
void boxFree(Box *box) { delete box; }

int boxParse(Box *box, const char *data, size_t size) {
  box->sum = size > 0 ? digitAt(data, 0) : 0;
  return 0;
}
