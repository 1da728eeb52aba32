#include <string.h>

int countWords(size_t (*pull)(void *, char *, size_t), void *user);

struct Source {
  const char *data;
  size_t size;
  size_t at;
};

static size_t pull(void *user, char *into, size_t room) {
  struct Source *source = user;
  const size_t left = source->size - source->at;
  const size_t count = left < room ? left : room;
  memcpy(into, source->data + source->at, count);
  source->at += count;
  return count;
}

int main(void) {
  return countWords(pull, &(struct Source){"hello there", 11, 0}) - 1;
}
