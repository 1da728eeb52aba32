/* Calls one function of each kind. Its output and status show the results. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define COUNT_LETTER(text, letter)                                             \
  int count = 0;                                                               \
  for (const char *at = (text); *at; ++at)                                     \
    count += *at == (letter);                                                  \
  if (strchr(text, '!'))                                                       \
  puts(text)

int countExternal(const char *text) {
  COUNT_LETTER(text, 'a');
  return count;
}

static int countStatic(const char *text) {
  COUNT_LETTER(text, 'b');
  return count;
}

static inline __attribute__((always_inline)) int
countInlined(const char *text) {
  COUNT_LETTER(text, 'c');
  return count;
}

int countVariadic(const char *text, int extra, ...) {
  COUNT_LETTER(text, 'd');
  va_list more;
  va_start(more, extra);
  while (extra-- > 0)
    count += (int)va_arg(more, double);
  va_end(more);
  return count;
}

int countNever(const char *text) { return (int)strlen(text); }

int main(void) {
  const char *const texts[] = {"abcd", "aabbccdd", "third", "fourth", "fifth"};
  for (int i = 0; i < 5; ++i)
    printf("%d %d %d %d\n", countExternal(texts[i]), countStatic(texts[i]),
           countInlined(texts[i]), countVariadic(texts[i], 2, 10.0, 20.0));
  fputs("the host's own words\n", stderr);
  return 7;
}
