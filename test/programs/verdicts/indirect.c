#include "program.h"

static int parsePlain(const char *data, size_t size) {
  return isTriggered(data, size) ? data[size - 1 + PLANTED] : 0;
}
__attribute__((used)) static int (*choose(void))(const char *, size_t) {
  return parsePlain;
}
int parse(const char *data, size_t size) __attribute__((ifunc("choose")));

__attribute__((target_clones("sse4.2", "default"))) int decode(const char *data,
                                                               size_t size) {
  return size > 0 && data[0] == '#' ? data[size - 1 + PLANTED] : 0;
}

/* NOLINTNEXTLINE(readability-identifier-naming,misc-confusable-identifiers) */
int prüfe(const char *données, size_t größe) {
  return größe > 0 && données[0] == '?' ? données[größe - 1 + PLANTED] : 0;
}
