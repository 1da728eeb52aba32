// A correct library. Each function crashes if it is called against its comment.
#include "handle.h"

#include <assert.h>

/// `at` is below the count.
int slotAt(const struct Handle *handle, size_t at) {
  return handle->part->slots[at];
}

/// `name` does not start with a dot.
int checkName(const char *name) {
  assert(name[0] != '.');
  return name[0];
}

/// `text` is valid UTF-8.
int secondCharacter(const char *text) {
  if (*text == 0)
    return 0;
  return text[(unsigned char)*text >= 0xf0 ? 4 : 1];
}

/// `count` is in characters.
size_t prefixSize(const unsigned char *text, size_t count) {
  size_t size = 0;
  for (; count > 0 && text[size] != 0; --count)
    size += text[size] >= 0xc0 && text[size + 1] != 0 ? 2 : 1;
  return size;
}

/// `packed` is trusted, and ends where its first byte says.
int unpack(const char *packed) {
  return packed[0] == '!' ? packed[9] : packed[packed[0] & 7 ? 6 : 0];
}

/// Both have `size` bytes.
int isSame(const char *one, const char *other, size_t size) {
  for (size_t i = 0; i < size; ++i)
    if (one[i] != other[i])
      return 0;
  return 1;
}

/// The earlier output lies in front of `out`.
int repeat(const uint8_t *data, size_t size, char *out, size_t outSize) {
  if (size == 0 || data[0] != 'R')
    return 0;
  for (size_t i = 0; i < outSize; ++i)
    out[i] = out[i - 1];
  return 1;
}

/// `page` has 8192 bytes.
static volatile int lastOffset = 4096;
int pageEnd(const uint8_t *page, int isLong) {
  return ((const volatile char *)page)[isLong == 7 ? lastOffset : 0];
}

/// The caller has that much memory.
int reserve(uint32_t kilobytes) {
  void *block = opaque(malloc((size_t)kilobytes << 10));
  free(block);
  return block ? 0 : -1;
}

/// `samples` holds `count` numbers of that width.
enum Width { Narrow, Wide };
int lastSample(enum Width width, const unsigned char *samples, size_t count) {
  return count == 0 ? 0 : samples[(count << width) - 1];
}

/// `size` is even.
int sumPairs(const uint8_t *data, size_t size) {
  int sum = 0;
  for (size_t i = 0; i < size; i += 2)
    sum += data[i] * data[i + 1];
  return sum;
}

/// `block` starts with its own length, and `codeSize` is about the codes in it.
int putCodes(int codeSize, const unsigned char *codeBlock) {
  return codeBlock[codeBlock[0] == 'a' ? 7 : 0] + (codeSize > 8);
}

/// Each number is below 128.
int tally(const uint16_t *numbers, size_t count) {
  static int counts[128];
  for (size_t i = 0; i < count; ++i)
    ++counts[numbers[i]];
  return counts[0];
}

/// `size` is at most 8.
int keyUnchecked(const uint8_t *key, size_t size) {
  uint8_t copy[8] = {0};
  return *(uint8_t *)memcpy(opaque(copy), key, size);
}

/// A terminator follows the `size` bytes.
static const char *volatile remembered;
size_t measure(const char *text, size_t size) {
  if (size == 0 || text[0] != 'm')
    return 0;
  remembered = text;
  return strlen(remembered);
}

/// `name` may only be null if `kind` is 0.
int describe(int kind, const char *name) {
  if (kind == 0 || kind == 1)
    return name ? 1 : 0;
  return kind == 2 ? name[0] : -1;
}

/// The part is the handle's own.
int partOffset(const struct Handle *handle, const struct Part *part) {
  return handle->bytes[handle->part == part ? 0 : handle->capacity];
}
struct Part *partNew(void) { return calloc(1, sizeof(struct Part)); }

/// Nothing may be read after that.
void handlePark(struct Handle *handle) { handle->bytes = NULL; }
int firstByte(const struct Handle *handle) { return handle->bytes[0]; }

/// Only for `decode`, which has checked the length.
int decodeChecked(const uint8_t *data, size_t size) {
  return size > 0 && data[0] == 'L' ? data[7] : 0;
}
int decode(const uint8_t *data, size_t size) {
  return size < 8 ? -1 : decodeChecked(data, size);
}

/// `size` is a multiple of 3.
int sumTriples(const uint8_t *data, size_t size) {
  int sum = 0;
  for (size_t i = 0; i < size; i += 3)
    sum += data[i + 2];
  return sum;
}

/// `count` is of words.
int lastWord(const void *data, size_t count) {
  return count == 0 || count > 16 ? -1 : ((const uint8_t *)data)[4 * count - 1];
}

/// The last 60,000 bytes of output lie in front of `out`.
int recall(const uint8_t *data, size_t size, char *out, size_t outSize) {
  if (size == 0 || outSize == 0 || data[0] >= 'a')
    return 0;
  out[0] = ((volatile char *)out)[-60000];
  return 1;
}

typedef int DocBool;

/// In these two, `out` has three times the room of `text`.
void escape(const char *text, char *out, DocBool maxSafety) {
  for (; *text; ++text, out += 3)
    memset(out, maxSafety == 1 ? '+' : *text, 3);
}

void quote(const char *text, char *out, int spaceToPlus) {
  for (; *text; ++text, out += 3)
    memset(out, spaceToPlus == 1 ? '+' : *text, 3);
}

/// There are that many handles in a row.
size_t lastCount(const struct Handle *handles, int count) {
  return handles && count > 0 ? handles[count - 1].size : 0;
}

size_t sumCounts(const struct Handle *handles, int count) {
  size_t sum = 0;
  for (int i = 0; handles && i < count; ++i)
    sum += *(const volatile uint64_t *)&handles[i].seal;
  return sum;
}
