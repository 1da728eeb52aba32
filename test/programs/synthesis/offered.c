// A release has to cope with any state. A function that no header offers need
// not cope with anything.
#include "offered.h"

#include "handle.h"

struct Note {
  char *text;
  int isOwned;
};

struct Note *noteNew(void) { return calloc(1, sizeof(struct Note)); }

void noteSet(struct Note *note, const char *text) {
  static char none[1];
  if (note->text != none)
    free(note->text);
  note->isOwned = PLANTED || *text != 0;
  note->text = *text != 0 ? strdup(text) : none;
}

void noteFree(struct Note *note) {
  if (note->isOwned)
    free(note->text); /* bad-free */
  free(note);
}

int noteDebug(const uint8_t *data, size_t size) {
  return size > 0 && data[0] < 'a' ? data[1] : 0;
}
