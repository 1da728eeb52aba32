// Exceptions pass through checked frames from libstdc++.
#include "program.h"

#include <array>
#include <stdexcept>
#include <string>

namespace {

__attribute__((noinline)) int convert(const std::string &text) {
  std::array<char, 40> guarded{};
  opaque(guarded.data());
  return std::stoi(text);
}

int useStack(std::size_t index) {
  std::array<char, 600> wide{};
  return static_cast<char *>(opaque(wide.data()))[index];
}

} // namespace

int target(const char *data, size_t size) {
  try {
    return convert({data, size});
  } catch (const std::logic_error &) {
    int (*volatile inNewFrame)(std::size_t) = useStack;
    return inNewFrame(isTriggered(data, size) ? 599 + PLANTED : 0);
  }
}
