/* No argument leads to the data. */
#include <stddef.h>

int countWords(size_t (*pull)(void *, char *, size_t), void *user);

static size_t pull(void *user, char *into, size_t room) {
  static const char data[] =
      "hello there, and a good deal more than fits a word";
  size_t *at = user;
  size_t count = 0;
  while (count < room && *at < sizeof data)
    into[count++] = data[(*at)++];
  return count;
}

int main(void) { return countWords(pull, &(size_t){0}) - 1; }
