// Leaves by a throw, or with JUMPS by a longjmp, and may lose its copy.
#include "program.h"

#include <csetjmp>
#include <cstdlib>
#include <stdexcept>

extern std::jmp_buf onError;

int parse(const char *data, size_t size) {
  void *copy = opaque(std::malloc(size + 1));
  const bool isBad = isTriggered(data, size) != 0;
  if (!isBad || PLANTED == 0)
    std::free(copy);
#ifdef JUMPS
  if (isBad)
    std::longjmp(onError, 1);
#endif
  if (isBad)
    throw std::runtime_error("a message that is too long to be kept in place");
  return 0;
}
