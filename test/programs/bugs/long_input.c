/* Fails on a '!' that comes anywhere after a '<', if the mode is Strict. */
#include "program.h"

#include <string.h>

enum Mode { Lax, Strict };

int parse(const char *data, size_t size, enum Mode mode, enum Mode unused) {
  const char *open = memchr(data, '<', size);
  if (mode == Strict && open && memchr(open, '!', data + size - open))
    return data[size - 1 + PLANTED];
  return unused == Strict;
}

int main(void) {
  const char text[] = "Some words, a <tag> and then some more words.";
  return parse(text, sizeof text - 1, Lax, Lax);
}
