#include "program.h"

namespace text {
template <int Size> class Stack {
public:
  void push(int value) {
    values[depth] = value; /* out-of-bounds-index */
    ++depth;
  }

private:
  int depth = 0;
  int values[Size] = {};
  int highest = 0;
};
} // namespace text

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  text::Stack<4> stack;
  for (int i = 0; i < 4 + over; ++i)
    stack.push(i);
  return 0;
}
