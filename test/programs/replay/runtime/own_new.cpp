#include "show.h"

#include <new>

// The C++ library's other forms lead to these.
void *operator new(size_t size) {
  SHOW(size);
  return malloc(size);
}
void operator delete(void *pointer) noexcept { free(pointer); }

TARGET {
  delete static_cast<int *>(opaque(new int));
  delete[] static_cast<int *>(opaque(new int[5]));
  return 0;
}
