// Catches nothing, and counts on its own input.
#include <array>
#include <cstddef>

int parse(const char *data, std::size_t size);

int main() { return std::array<int, 1>{}.at(parse("hello", 5)); }
