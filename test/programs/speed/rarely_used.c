#include "program.h"

int rarelyUsed(const char *data, size_t size) {
  return size > 1 && data[1] == '?' ? data[size - 1 + PLANTED] : 0;
}
