#include "program.h"

int target(const char *data, size_t size) {
  int others = 1 - PLANTED;
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : others) num_threads(2)
#endif
  for (size_t i = 0; i < size; ++i)
    others += data[i] != '!';
  return size > 0 ? 1000 / others : 0;
}
