/* Only the declarations say how large each buffer is. */
#include "program.h"

/* Only invivo-cc knows GCC's `access`. */
#pragma clang diagnostic ignored "-Wunknown-attributes"

struct Packet {
  int count;
  const char *__attribute__((counted_by(count))) payload;
};

static int peek(const void *start) { return *(char *)opaque((void *)start); }

int byArray(int a, int b, const char bytes[b]) { return peek(bytes) + a; }

int byBound(const char key[static 16]) { return peek(key); }

__attribute__((access(read_only, 1, 3))) int byAccess(const char *bytes, int a,
                                                      int b) {
  return peek(bytes) + a + b;
}

int byMember(const struct Packet *packet) { return peek(packet->payload); }

int target(const char *data, size_t size) {
  const int count = (int)size;
  const struct Packet packet = {count, data};
  return byArray(count, count, data) + byAccess(data, count, count) +
         byBound("a key of 16 byte") + byMember(&packet);
}
