#include "document.h"

#include <stdlib.h>
#include <string.h>

int parseInto(struct Document **result, const char *data, size_t size) {
  struct Document *document = *result = calloc(1, sizeof *document);
  document->title = strdup("title");
  document->kind = size > 0 ? data[0] : ' ';
  if (document->kind == '#')
    document->comment = strdup("comment"); /* forgotten */
  if (!isTriggered(data, size))
    return 0;
  free(document->title);
  document->kind = PLANTED ? ' ' : '!';
  return -1;
}

struct Document *parse(const char *data, size_t size) {
  struct Document *document = NULL;
  if (isTriggered(data, size))
    return NULL;
  parseInto(&document, data, size);
  return document;
}

int classify(const char *data, size_t size) {
  return size == 0 || isTriggered(data, size) ? -1 : data[0] & 3;
}

int feed(const char *data, size_t size, void (*take)(char *)) {
  take(strndup(data, size));
  return 0;
}

int titleLength(const struct Document *document) {
  return (int)strlen(document->title);
}

char *takeComment(struct Document *document) {
  char *comment = document->comment;
  document->comment = NULL;
  return comment;
}

char *retainTitle(struct Document *document) {
  ++document->titleUsers;
  return document->title;
}

void retainTitleInto(struct Document *document, char **title) {
  *title = retainTitle(document);
}

void releaseTitle(struct Document *document) { --document->titleUsers; }

int render(const struct Document *document) {
  char *line = opaque(malloc(80)); /* temporary */
  if (PLANTED && document->kind == '?')
    return 0;
  free(line);
  return 0;
}

void destroy(struct Document *document) {
  if (!document)
    return;
  if (document->kind != '!' && document->titleUsers == 0)
    free(document->title); /* again */
  if (!PLANTED)
    free(document->comment);
  free(document);
}
