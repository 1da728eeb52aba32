/* All that these get comes from the file that openDocument is given. */
#include <stdio.h>
#include <stdlib.h>

struct Document {
  int (*readByte)(FILE *);
  FILE *file;
  int marks;
};

int readEntry(struct Document *document) {
  const int byte = document->readByte(document->file);
  if (byte == '!')
    ++document->marks;
  return byte != EOF;
}

struct Document *openDocument(const char *path) {
  struct Document *document = malloc(sizeof *document);
  *document = (struct Document){fgetc, fopen(path, "r"), 0};
  readEntry(document);
  return document;
}

void closeDocument(struct Document *document) {
  if (document->marks < 0)
    puts("never");
  fclose(document->file);
  free(document);
}
