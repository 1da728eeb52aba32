// Catches what the C++ library throws through checked frames, in a frame that
// was live at the capture, and then uses the stack that those frames had.
#include "show.h"

#include <array>
#include <stdexcept>
#include <string>

void setUp() {}

TARGET {
  std::array<char, 40> guarded{};
  opaque(guarded.data());
  static std::string text;
  text.reserve(reinterpret_cast<size_t>(opaque(guarded.data())) << 15 |
               ~0UL << 3);
  return 0;
}

static int useStack() {
  std::array<char, 100000> wide;
  return *static_cast<char *>(memset(opaque(wide.data()), 1, wide.size()));
}

int main() {
  try {
    target("hello", 5);
  } catch (const std::length_error &problem) {
    puts(problem.what());
  }
  int (*volatile inNewFrame)() = useStack;
  return inNewFrame();
}
