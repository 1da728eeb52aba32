/* Trailing arrays, unions, container_of and clearing on purpose. None is a
 * fault. */
#include "program.h"

#include <stdlib.h>
#include <string.h>

struct State {
  int id;
  char first[8];
  int counts[4];
  long last;
  char text[1];
};
struct Link {
  long key;
  char name[8];
  long value;
};
struct __attribute__((aligned(32))) Padded {
  int size;
  char text[1];
};
union word {
  struct {
    char low[2];
    char high[2];
  } halves;
  int whole;
};
struct Holder {
  union word word;
  int other;
};
struct {
  int id;
  struct {
    char magic[2];
    char rest[6];
  } header;
  char tail[8];
  char next[8];
  int end;
} file;

static void clear(struct State *state) {
  const size_t size =
      offsetof(struct State, text) - offsetof(struct State, first);
  memset(state->first, 0, size);
  memset(state->first, 0, (char *)&state->last - (char *)&state->first);
  memset(state->first, 0, sizeof state->first + sizeof state->counts);
  memset(state->first, 0, sizeof *state - (state->first - (char *)state));
}

int target(const char *data, size_t size) {
  struct State *state = opaque(calloc(1, sizeof *state + size));
  struct Padded *padded = opaque(aligned_alloc(32, 32 * (size + 1)));
  clear(state);
  memcpy(state->text, data, size);
  const size_t part = size % 8;
  memcpy(&file.header, data, part);
  memcpy(file.tail + sizeof file.tail - part, data, part);
  for (size_t i = 0; i < size; ++i)
    padded->text[i] = state->text[i];
  struct Link link = {1, "name", 2};
  const struct Link *found =
      (struct Link *)(link.name - offsetof(struct Link, name));
  struct Holder holder = {0};
  holder.word.halves.low[size % 4] = 1;
  const char *end = &link.name[size % 9];
  free(padded);
  free(state);
  return (int)found->value + (end == data);
}
