#pragma once

#pragma GCC visibility push(default)
struct PaintReader {
  char *pool;
  int isGone;
  const char *at;
};

int paintStartReader(struct PaintReader *reader);
/* The reader is of no use afterwards. */
void paintDestroyReader(struct PaintReader *reader);
int paintRead(struct PaintReader *reader);
/* There have to be that many characters left. */
void paintSkip(struct PaintReader *reader, unsigned long count);
int paintPeek(const struct PaintReader *reader);
/* The last name is null. */
int paintFind(const char **names);
/* There have to be two rows of `stride` bytes. */
int paintFill(struct PaintReader *reader, unsigned char *pixels, int stride);
/* The tag has four bytes, and `length` more will follow. */
void paintBeginChunk(const unsigned char *tag, unsigned length);
#pragma GCC visibility pop
