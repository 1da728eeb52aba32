#pragma once

#include <stddef.h>

#pragma GCC visibility push(default)
struct PaintReader {
  char *pool;
  int isGone;
  const char *at;
  size_t left;
};

int paintStartReader(struct PaintReader *reader);
/* The reader is of no use afterwards. */
void paintDestroyReader(struct PaintReader *reader);
int paintRead(struct PaintReader *reader);
/* There have to be that many characters left. */
void paintSkip(struct PaintReader *reader, unsigned long count);
void paintCut(struct PaintReader *reader, unsigned long count);
void paintOpen(struct PaintReader *reader, const char *text);
int paintSum(const struct PaintReader *reader);
int paintPeek(const struct PaintReader *reader);
/* The last name is null. */
int paintFind(const char **names);
/* There has to be a function there. */
void paintUseHook(int (*const *hook)(void));
int paintRunHook(const char *name);
/* The text is in Unicode. */
int paintCountPlanes(const wchar_t *text);
/* There have to be two rows of `stride` bytes. */
int paintFill(struct PaintReader *reader, unsigned char *pixels, int stride);
/* The tag has four bytes, and `length` more will follow. */
void paintBeginChunk(const unsigned char *tag, unsigned length);
#pragma GCC visibility pop
