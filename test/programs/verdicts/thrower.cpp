// Its input's first byte says how it throws.
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

void refuse() { throw std::runtime_error("bad input"); }
void promise(void (*work)()) noexcept { work(); }

int rethrow(const std::vector<int> &none) {
  try {
    return none.at(0);
  } catch (...) {
    throw;
  }
}

} // namespace

int parse(const char *data, std::size_t size) {
  const std::vector<int> none;
  switch (size > 0 ? data[0] : 0) {
  case 'R':
    refuse();
    return 0;
  case 'O':
    throw std::out_of_range("too large");
  case 'A':
    return none.at(size);
  case 'S':
    return std::stoi("none");
  case 'N':
    promise(refuse);
    return 0;
  case 'T':
    return rethrow(none);
  case 'H':
    return 1;
  default:
    return 0;
  }
}
