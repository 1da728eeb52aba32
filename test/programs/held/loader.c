/* It has a lexer's interface, but takes one call only. */
#include "lexer.h"

#include <stdlib.h>
#include <string.h>

struct lexer {
  char *text;
};

struct lexer *lexerNew(void) { return calloc(1, sizeof(struct lexer)); }

int lexerFeed(struct lexer *lexer, const char *data, size_t size, int isLast) {
  (void)isLast;
  lexer->text = strndup(data, size);
  return 1;
}

void lexerFree(struct lexer *lexer) {
  free(lexer->text);
  free(lexer);
}
