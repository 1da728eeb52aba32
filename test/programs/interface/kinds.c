/* One type of handle starts two structs. Only the writer has a bug. */
#include "box.h"

#include <stdlib.h>
#include <string.h>

struct Box {
  void (*close)(Box *box);
};
struct Reader {
  Box box;
  char *buffer;
};
struct Writer {
  Box box;
  const char *format;
  char *name;
};

static void closeReader(Box *box) { free(((struct Reader *)box)->buffer); }
static void closeWriter(Box *box) {
  free(((struct Writer *)box)->name); /* double-free */
}

static Box *make(size_t size, void (*close)(Box *)) {
  Box *box = calloc(1, size);
  if (box)
    box->close = close;
  return box;
}

Box *boxNew(void) { return make(sizeof(struct Reader), closeReader); }
Box *boxNewWriter(void) { return make(sizeof(struct Writer), closeWriter); }

static void writePlain(Box *box) { ((struct Writer *)box)->format = "plain"; }
static void writeRich(Box *box) { ((struct Writer *)box)->format = "rich"; }

void boxWriteAs(Box *box, const char *format) {
  static void (*const formats[])(Box *) = {writePlain, writeRich};
  if (format[0] == '0' || format[0] == '1')
    formats[format[0] - '0'](box);
}

int boxWriteName(Box *box, const char *name) {
  struct Writer *writer = (struct Writer *)box;
  free(writer->name);
  if (!PLANTED)
    writer->name = NULL;
  if (name[0] == '/')
    return -1;
  writer->name = strdup(name);
  return 0;
}

void boxFree(Box *box) {
  box->close(box);
  free(box);
}
