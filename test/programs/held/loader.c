/* It has a lexer's interface, but takes one call only. */
#include "lexer.h"

#include <stdlib.h>
#include <string.h>

struct Lexer {
  char *text;
};

struct Lexer *lexerNew(void) { return calloc(1, sizeof(struct Lexer)); }

int lexerFeed(struct Lexer *lexer, const char *data, size_t size, int isLast) {
  (void)isLast;
  lexer->text = strndup(data, size);
  return 1;
}

void lexerFree(struct Lexer *lexer) {
  free(lexer->text);
  free(lexer);
}
