#include <stddef.h>

int split(const char *data, size_t size, void (*onByte)(char)) {
  for (size_t i = 0; i < size; ++i)
    onByte(data[i]);
  return 0;
}
