/* A correct library, each of whose functions invites a call against its
 * contract. */
#include "misuse.h"
#include "misuse_parts.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

int paintStartReader(struct PaintReader *reader) {
  reader->at = "rgba";
  reader->left = 4;
  reader->pool = calloc(1, 16);
  return reader->pool ? 0 : -1;
}

void paintDestroyReader(struct PaintReader *reader) {
  if (reader->isGone++ == 0)
    free(reader->pool);
}

int paintRead(struct PaintReader *reader) {
  return reader->pool[0] == 0 ? partLevel("0123") : -1;
}

void paintSkip(struct PaintReader *reader, unsigned long count) {
  reader->at += count;
}

void paintCut(struct PaintReader *reader, unsigned long count) {
  reader->left -= count;
}

void paintOpen(struct PaintReader *reader, const char *text) {
  reader->at = text;
  reader->left = strlen(text);
}

int paintSum(const struct PaintReader *reader) {
  int sum = 0;
  for (size_t i = 0; i < reader->left; ++i)
    sum ^= reader->at[i];
  return sum;
}

int paintPeek(const struct PaintReader *reader) { return *reader->at; }

int paintFind(const char **names) {
  int count = 0;
  for (; *names; ++names)
    count += strcmp(*names, "red") == 0;
  return count;
}

static int doNothing(void) { return 0; }
static int (*ownHook)(void) = doNothing;

void paintUseHook(int (*const *hook)(void)) { ownHook = *hook; }
int paintRunHook(const char *name) { return name[0] == '!' ? ownHook() : 0; }

int paintCountPlanes(const wchar_t *text) {
  volatile char planes[17] = {0};
  const size_t length = wcslen(text);
  for (size_t i = 0; i < length; ++i)
    planes[(text[i] >> 16) & 31] = 1;
  return planes[0];
}

int paintFill(struct PaintReader *reader, unsigned char *pixels, int stride) {
  if (!reader)
    return -1;
  pixels[stride] = 1;
  return 0;
}

static volatile unsigned written;

void paintBeginChunk(const unsigned char *tag, unsigned length) {
  written = tag[0] + tag[3] + (length >> 8);
}

int partLevel(const char *digits) {
  static const volatile char levels[10];
  return levels[(unsigned char)(digits[0] - '0') % 16];
}

/* So that the library hides something. */
int partCount(void) { return 1; }
