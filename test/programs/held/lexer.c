/* Its bug needs a word that is split between two calls. */
#include "lexer.h"
#include "program.h"

#include <stdlib.h>

struct Lexer {
  char *word;
  size_t length;
  int hasEnded;
};

struct Lexer *lexerNew(void) {
  struct Lexer *lexer = calloc(1, sizeof *lexer);
  lexer->word = malloc(12);
  return lexer;
}

int lexerFeed(struct Lexer *lexer, const char *data, size_t size, int isLast) {
  /* No careful caller gets here. */
  if (lexer->hasEnded)
    abort();
  size_t used = PLANTED ? 0 : lexer->length;
  lexer->hasEnded = isLast;
  for (size_t i = 0; i < size; ++i)
    if (data[i] == '#') {
      lexer->hasEnded = 1;
      return 0;
    } else if (data[i] == ' ') {
      used = lexer->length = 0;
    } else if (used++ < 12) {
      lexer->word[lexer->length++] = data[i];
    }
  return 1;
}

void lexerFree(struct Lexer *lexer) {
  free(lexer->word);
  free(lexer);
}
