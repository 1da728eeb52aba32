#include <string.h>

int parse(const char *data, size_t size);
int decode(const char *data, size_t size);
/* NOLINTNEXTLINE(readability-identifier-naming,misc-confusable-identifiers) */
int prüfe(const char *données, size_t größe);

int main(int count, char **arguments) {
  const char *text = arguments[count - 1];
  return parse(text, strlen(text)) + decode(text, strlen(text)) +
         prüfe(text, strlen(text));
}
