#pragma once

#include <stddef.h>

struct Lexer *lexerNew(void);
/* Returns 1, or 0 for an error. */
int lexerFeed(struct Lexer *lexer, const char *data, size_t size, int isLast);
void lexerFree(struct Lexer *lexer);
