#include "lexer.h"

int main(void) {
  struct Lexer *lexer = lexerNew();
  const int isGood = lexerFeed(lexer, "these are some words ", 21, 1);
  lexerFree(lexer);
  return !isGood;
}
