// Each function has a bug that looks like a caller's mistake of contracts.c.
#include "handle.h"

#include <assert.h>
#include <stdio.h>

/// The index is checked, but one too far.
int slotChecked(const struct Handle *handle, unsigned at) {
  if (at >= 4 + PLANTED)
    return -1;
  return handle->part->slots[at]; /* heap-buffer-overflow */
}

/// A message takes the rest of the buffer for a string.
int complain(const char *text, size_t size) {
  char line[32];
  if (size < 2 || text[0] != '&')
    return 0;
  const int most = PLANTED ? 1000 : (int)size - 1;
  return snprintf(line, 32, "%.*s", most, text + 1); /* heap-buffer-overflow */
}

/// The assertion is on what was parsed.
static __attribute__((noinline)) int checkKind(int kind) {
  assert(!PLANTED || kind != 'K'); /* abort */
  return kind;
}
int readKind(const uint8_t *data, size_t size) {
  return size > 0 ? checkKind(data[0]) + 1 : -1;
}

/// The name may be null, and then too little room is made.
int greet(int times, const char *name) {
  const size_t size = name ? 1 : 6;
  volatile char *text =
      opaque(malloc(name || times != 7 ? size : size - PLANTED));
  text[size - 1] = 0; /* heap-buffer-overflow */
  free((char *)text);
  return times;
}

/// Neither the two objects nor the callback have a part in it.
static __attribute__((noinline)) int skipTag(const uint8_t *data, size_t size) {
  if (size < 2 - PLANTED || data[0] >= 'a')
    return 0;
  return data[1]; /* heap-buffer-overflow */
}
int merge(struct Handle *handle, const struct Part *part, int (*report)(int),
          const uint8_t *data, size_t size) {
  return report(handle->part == part) + skipTag(data, size);
}

/// The option only turns on the code that has the bug.
int validate(const uint8_t *data, size_t size, int options) {
  if ((options & 64) == 0 || size < 2 - PLANTED || data[0] > 'V')
    return 0;
  return data[1]; /* heap-buffer-overflow */
}

/// Its name promises nothing, and its length is its own to check.
int setKey(const uint8_t *key, size_t size) {
  uint8_t copy[8] = {0};
  if (size > 8 && !PLANTED)
    return -1;
  return *(char *)memcpy(opaque(copy), key, size); /* stack-buffer-overflow */
}

/// Nothing checks that there is enough, whatever the data hold.
int trailer(const uint8_t *data, size_t size) {
  if (size < (PLANTED ? 1 : 16))
    return 0;
  return ((const volatile uint8_t *)data)[15]; /* heap-buffer-overflow */
}

/// Its name says what the capacity is, though nothing then heeds it.
int banner(int style, char *out, size_t outCapacity) {
  if (style != 77 || (outCapacity < 40 && !PLANTED))
    return -1;
  memset(out, '*', 40); /* heap-buffer-overflow */
  return 0;
}

/// An empty string is a string too.
int isFolder(const char *name) {
  const size_t length = strlen(name);
  if (length == 0 && !PLANTED)
    return 0;
  return name[length - 1] == '/'; /* heap-buffer-overflow */
}

/// The code is checked, and one that is allowed has no entry.
int shadeOf(unsigned code) {
  static const volatile int shades[4] = {1, 2, 3, 4};
  if (code > 3)
    return -1;
  return shades[code == 1 ? 3 + PLANTED : code]; /* global-buffer-overflow */
}
