/* Only the host's numbers, on its objects in its order, open the box. */
#include "box.h"

#include <stdlib.h>

struct Box {
  int isOpen;
};
struct Key {
  uint64_t hash;
};

Box *boxNew(void) { return calloc(1, sizeof(Box)); }
void boxFree(Box *box) { free(box); }

Key *keyNew(uint64_t code) {
  Key *key = malloc(sizeof *key);
  if (key)
    key->hash = hashOf(&code, sizeof code);
  return key;
}

int boxUnlock(Box *box, const Key *first, const Key *second) {
  static const volatile uint64_t codes[] = {0x5eed1e55c0ffee, 0xdecafbadf00d};
  const uint64_t wanted[] = {codes[0], codes[1]};
  box->isOpen = first->hash == hashOf(&wanted[0], 8) &&
                second->hash == hashOf(&wanted[1], 8);
  return box->isOpen ? 0 : -1;
}

int boxParse(Box *box, const char *data, size_t size) {
  if (!box->isOpen || size < 2 || data[0] != 'B')
    return -1;
  const size_t index = (unsigned char)data[1];
  if (index >= size + PLANTED)
    return -1;
  return data[index] & 0x7f; /* heap-buffer-overflow */
}
