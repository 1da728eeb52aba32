#include "program.h"

#include <assert.h>

struct Stream {
  const char *next;
  unsigned left;
  int level;
  void *state;
  long total;
};

/* Only levels up to 9, and packets that start with 'P', may be passed. */
int decode(struct Stream *stream, int version) {
  assert(stream->level >= 0 && stream->level <= 9 && version > 0);
  assert(stream->left > 0 && stream->left <= 64 && stream->next[0] == 'P');
  return stream->level == 7 && stream->left == 9
             ? stream->next[stream->left - 1 + PLANTED]
             : 0;
}

int main(void) {
  for (int version = 1; version <= 20; ++version)
    decode(&(struct Stream){.next = "Packet", .left = 6, .level = 1}, version);
  return 0;
}
