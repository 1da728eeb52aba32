#include "word.h"

int countWords(size_t (*pull)(void *, char *, size_t), void *user) {
  char line[128];
  return copyWord(line, pull(user, line, sizeof line));
}
