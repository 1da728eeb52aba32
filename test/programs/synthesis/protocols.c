// A correct library, whose objects have rules for the order of calls.
#include "handle.h"

struct Stack {
  int *items;
  int count;
};
struct Stack *stackNew(void) {
  struct Stack *stack = malloc(sizeof *stack);
  *stack = (struct Stack){calloc(4, sizeof(int)), 1};
  return stack;
}
/// For both, it is not empty.
void stackPop(struct Stack *stack) { --stack->count; }
int stackTop(const struct Stack *stack) {
  return stack->items[stack->count - 1];
}

struct Digest {
  uint8_t *state;
};
struct Digest *digestNew(void) {
  struct Digest *digest = malloc(sizeof *digest);
  digest->state = calloc(1, 1);
  return digest;
}
void digestUpdate(struct Digest *digest, const uint8_t *data, size_t size) {
  *digest->state ^= size > 0 ? data[0] : 1;
}
/// The last call on it.
void digestConclude(struct Digest *digest) { free(digest->state); }

struct Table {
  int *entries;
};
/// Returns 1 on success, and only then may the table be used.
int tableInit(struct Table *table, const char *name) {
  memset(table, 0, sizeof *table);
  table->entries = calloc(1, sizeof(int));
  if (name[0] != 'a')
    goto failed;
  if (name[1] == 0)
    goto failed;
  return 1;
failed:
  free(table->entries);
  return 0;
}
int tableLookUp(const struct Table *table, const char *key) {
  return table->entries[0] + key[0];
}

/// One struct for two things, which are not to be mixed.
typedef struct Row {
  uint8_t *cells;
} *NarrowRow, *WideRow;
static struct Row *rowOf(size_t size) {
  struct Row *row = malloc(sizeof *row);
  row->cells = calloc(1, size);
  return row;
}
NarrowRow narrowNew(void) { return rowOf(1); }
WideRow wideNew(void) { return rowOf(8); }
int wideScan(WideRow row, const char *text) {
  return text[0] == 'b' ? row->cells[7] : 0;
}

struct Stream {
  const int *volatile source;
};

struct Stream *streamForWriting(void) {
  return calloc(1, sizeof(struct Stream));
}

/// The stream is one for reading.
int streamMix(const struct Stream *stream, const int *samples, size_t count) {
  int sum = 0;
  for (size_t i = 0; i < count; ++i)
    sum += *stream->source * samples[i];
  return sum;
}
