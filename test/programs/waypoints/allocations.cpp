// The first byte chooses a way to allocate, and the second the thousands of
// bytes.
#include "program.h"

#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

namespace {

void *(*volatile allocate)(size_t) = malloc;

void *mustAllocate(size_t size) {
  void *block = malloc(size);
  if (!block)
    abort();
  return block;
}

} // namespace

int target(const char *data, size_t size) {
  if (size != 2)
    return 0;
  const size_t bytes = static_cast<unsigned char>(data[1]) * 1000;
  // Its destructor makes each call that can throw an invoke.
  std::vector<char> items;
  switch (data[0]) {
  case 'n':
    delete[] new char[bytes]; // n
    break;
  case 'r':
    free(realloc(opaque(nullptr), bytes)); // r
    break;
  case 'p':
    free(allocate(bytes)); // p
    break;
  case 'w':
    free(mustAllocate(bytes)); // w
    break;
  case 'v':
    items.resize(bytes); // v
    break;
  case 'l':
    for (size_t i = 0; i < 1000; ++i)
      free(calloc(bytes / 1000, 1)); // l
    break;
  default:
    break;
  }
  return 0;
}
