#include "handle.h"

struct Limits {
  uint32_t kind;
  uint16_t slot;
  const char *unit;
  int (*convert)(int);
};
struct Section {
  struct Section *next;
  struct Limits *limits;
};
struct Settings {
  uint32_t version;
  struct Section *first;
};

int settingsApply(const struct Settings *settings) {
  int totals[8] = {0};
  if (settings->version != 0x00c0ffee)
    return -1;
  for (const struct Section *at = settings->first; at; at = at->next) {
    const struct Limits *limits = at->limits;
    if (limits->slot < 8 + PLANTED && limits->kind == 0x1234)
      totals[limits->slot] = limits->convert(3); /* stack-buffer-overflow */
  }
  return totals[0];
}
