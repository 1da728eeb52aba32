#include "program.h"

#include <cstdlib>
#include <new>

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  constexpr size_t huge = 1 << 30;
  auto *small = static_cast<char *>(std::malloc(1));
  void *grown = std::realloc(small, huge);
  *small = grown || opaque(new (std::nothrow) char[huge]) ? 1 : 0;
  std::free(small);
  try {
    opaque(new char[huge]);
  } catch (const std::bad_alloc &) {
    return PLANTED ? *static_cast<char *>(opaque(std::malloc(huge))) : 0;
  }
  std::abort();
}
