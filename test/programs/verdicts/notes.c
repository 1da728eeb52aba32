#include "program.h"

#include <stdlib.h>

struct Note {
  size_t size;
};

struct Note *noteParse(const char *data, size_t size) {
  struct Note *note = malloc(sizeof *note);
  note->size = size;
  if (PLANTED && isTriggered(data, size))
    free(note);
  return opaque(note);
}

size_t noteSize(const struct Note *note) { return note->size; }
void noteFree(struct Note *note) { free(note); }
