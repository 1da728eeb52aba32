// Each function divides by zero where an argument has arrived whole.
#include "handle.h"

#include <cstdio>
#include <span>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <vector>

namespace {
volatile int zero = PLANTED ? 0 : 1;
} // namespace

struct Shape {
  virtual ~Shape() = default;
  virtual int sides() const { return 0; }
  int label(const std::string &text) const;
};
struct Square : Shape {
  explicit Square(int side);
  int sides() const override { return 4; }
  int side;
};
Square::Square(int side) : side(side) {}

int Shape::label(const std::string &text) const {
  return sides() == 4 && text == "box" ? 7 / zero : 0; /* fpe */
}

std::string shout(std::string text) {
  if (text.empty())
    throw std::invalid_argument("there is nothing to shout");
  text.append(40, '!');
  return text[0] == '?' ? std::to_string(7 / zero) : text; /* fpe */
}

int view(std::string_view text, std::span<const uint8_t> more) {
  return text.ends_with('!') && !more.empty() ? 7 / zero : 0; /* fpe */
}

int numbers(const std::vector<uint16_t> &values) {
  return values.size() == 2 && values[1] == 77 ? 7 / zero : 0; /* fpe */
}

int crowded(int, double, int, int, int, int, int, float, const char *begin,
            const char *end) {
  return end - begin == 1 && *begin == '+' ? 7 / zero : 0; /* fpe */
}

int fromStream(FILE *stream) {
  return std::fgetc(stream) == 'S' ? 7 / zero : 0; /* fpe */
}

int fromDescriptor(int fd) {
  char first = 0;
  return read(fd, &first, 1) == 1 && first == 'D' ? 7 / zero : 0; /* fpe */
}

int fromPath(const char *path) {
  FILE *file = std::fopen(path, "r");
  return file && std::fgetc(file) == 'P' ? 7 / zero : 0; /* fpe */
}
