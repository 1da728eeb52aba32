#pragma once

#include <stddef.h>

struct lexer *lexerNew(void);
/* Returns 1, or 0 for an error. */
int lexerFeed(struct lexer *lexer, const char *data, size_t size, int isLast);
void lexerFree(struct lexer *lexer);
