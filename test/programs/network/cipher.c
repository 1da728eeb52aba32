#include <stddef.h>
#include <stdint.h>

/* Returns a sum of the plain text. It protects nothing. */
uint64_t cipher(uint64_t *state, char *bytes, size_t size, int isPlain) {
  for (size_t i = 0; i < size; ++i) {
    const char other = (char)(bytes[i] ^ *state >> 56);
    *state = (*state + (isPlain ? bytes[i] : other)) * 0x5851f42d4c957f2d + 1;
    bytes[i] = other;
  }
  return *state;
}
