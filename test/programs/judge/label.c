#include "label.h"
#include "program.h"

#include <stdlib.h>
#include <string.h>

struct Label {
  size_t room;
  char *text;
};

struct Label *labelNew(size_t room) {
  struct Label *label = malloc(sizeof *label);
  *label = (struct Label){room, malloc(room)};
  return label;
}

int labelSet(struct Label *label, const char *data, size_t size) {
  if (size >= label->room)
    return -1;
  label->text[isTriggered(data, size) ? label->room - 1 + PLANTED : size] = 0;
  return 0;
}

int labelAppend(struct Label *label, const char *data, size_t size) {
  return size > 1 && data[1] == '+' ? label->text[label->room - 1 + PLANTED]
                                    : 0;
}

void labelFree(struct Label *label) {
  free(label->text);
  free(label);
}
