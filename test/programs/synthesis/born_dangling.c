// An object comes from its parser with a pointer to a freed block.
#include "handle.h"

struct Rule {
  char *name;
};

struct Rule *ruleParse(const uint8_t *data, size_t size) {
  struct Rule *rule = malloc(sizeof *rule);
  rule->name = calloc(1, 8);
  if (size > 0 && data[0] == '#') {
    free(rule->name);
    if (!PLANTED)
      rule->name = NULL;
  }
  return rule;
}

int ruleInitial(const struct Rule *rule) {
  return rule->name ? rule->name[0] : 0; /* heap-use-after-free */
}
