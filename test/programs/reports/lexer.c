/* A real library, given terminated text and room to spare as it expects. */
#include "program.h"

#include <string.h>

#pragma clang diagnostic ignored "-Wunused-function"
#define STB_C_LEXER_IMPLEMENTATION
#if __has_include("stb_c_lexer.h")
#include "stb_c_lexer.h"
#else
#include <stb/stb_c_lexer.h>
#endif

int target(const char *data, size_t size) {
  static char text[4096];
  static char store[sizeof text + 8];
  if (size > 200)
    return 0;
  memset(text, 0, sizeof text);
  memcpy(text, data, size);
  /* It looks for the end of a string without regard to that of the text. */
  memset(text + size + 1, '"', 8);
  stb_lexer lexer;
  stb_c_lexer_init(&lexer, text, text + size, store, sizeof store);
  int tokens = 0;
  while (stb_c_lexer_get_token(&lexer) && lexer.token != CLEX_parse_error &&
         lexer.parse_point < text + size)
    ++tokens;
  return tokens;
}
