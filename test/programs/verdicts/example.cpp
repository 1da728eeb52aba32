// Catches nothing of the library's, and counts on its own input.
#include <array>
#include <cstddef>
#include <stdexcept>
#include <string>

int parse(const char *data, std::size_t size);

int main() {
  int offset = 0;
  try {
    offset = std::stoi("0");
  } catch (const std::invalid_argument &) {
    return 2;
  }
  return std::array<int, 1>{}.at(offset + parse("hello", 5));
}
