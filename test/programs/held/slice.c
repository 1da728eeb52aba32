#include "word.h"

int countWords(const char *buffer, size_t offset, size_t length) {
  return copyWord(buffer + offset, length);
}
