/* Steers invivo from a library's own code. For C99, C++ and any compiler: in an
 * ordinary run these only evaluate their arguments, and nothing is linked.
 *
 *   INVIVO_DOMAIN(depth, invivo_reduce_max, 0);
 *   ...
 *   invivo_maximize(depth, node->kind, level);
 *
 * `--waypoints depth` then keeps each input that changes a key's aggregate. */
#ifndef INVIVO_WAYPOINTS_H
#define INVIVO_WAYPOINTS_H

#include <stdint.h>

/* At file scope, in a header if several files use the domain. After each
 * execution, every key that it updated has its value folded into that key's
 * aggregate, which is `start` at first. The reducer's result may depend neither
 * on the order of the values nor on their repetition. */
#define INVIVO_DOMAIN(name, reducer, start)                                    \
  INVIVO_HIDDEN const struct invivo_v1_declaration *invivo_v1_domain_##name(   \
      void) INVIVO_LABEL("invivo_v1_domain_" #name);                           \
  INVIVO_HIDDEN const struct invivo_v1_declaration *invivo_v1_domain_##name(   \
      void) {                                                                  \
    static const struct invivo_v1_declaration declaration = {reducer, start};  \
    return &declaration;                                                       \
  }                                                                            \
  INVIVO_HIDDEN const struct invivo_v1_declaration *invivo_v1_domain_##name(   \
      void)

/* Keys and values are any 64-bit numbers. Each value is 0 when an execution
 * starts. */
#define invivo_set(name, key, value)                                           \
  invivo_v1_update(invivo_v1_domain_##name(), 0, key, value)
#define invivo_add(name, key, value)                                           \
  invivo_v1_update(invivo_v1_domain_##name(), 1, key, value)
#define invivo_maximize(name, key, value)                                      \
  invivo_v1_update(invivo_v1_domain_##name(), 2, key, value)
#define invivo_union(name, key, value)                                         \
  invivo_v1_update(invivo_v1_domain_##name(), 3, key, value)

/* For `--waypoints valid`: the input is invalid unless this holds. The code
 * goes on either way. */
#define invivo_assume(condition) invivo_v1_assume(!!(condition))

#if defined(__clang__) && defined(__linux__)
#define INVIVO_HIDDEN static inline __attribute__((nodebug, unused))
/* So that C++ does not mangle the name. */
#define INVIVO_LABEL(name) __asm__(name)
#else
#define INVIVO_HIDDEN static inline
#define INVIVO_LABEL(name)
#endif

/* NOLINTBEGIN(readability-identifier-naming) */

/* Starts at 0. */
INVIVO_HIDDEN uint64_t invivo_reduce_max(uint64_t aggregate, uint64_t value) {
  return value > aggregate ? value : aggregate;
}

/* Starts at UINT64_MAX. */
INVIVO_HIDDEN uint64_t invivo_reduce_min(uint64_t aggregate, uint64_t value) {
  return value < aggregate ? value : aggregate;
}

/* Starts at 0. */
INVIVO_HIDDEN uint64_t invivo_reduce_union(uint64_t aggregate, uint64_t value) {
  return aggregate | value;
}

/* The set of the values' highest bits. Starts at 0. */
INVIVO_HIDDEN uint64_t invivo_reduce_magnitudes(uint64_t aggregate,
                                                uint64_t value) {
  while ((value & (value - 1)) != 0)
    value &= value - 1;
  return aggregate | value;
}

/* The rest is not for direct use. invivo finds these names in the bitcode of
 * stored images, so their meaning never changes. */

struct invivo_v1_declaration {
  uint64_t (*reducer)(uint64_t aggregate, uint64_t value);
  uint64_t start;
};

INVIVO_HIDDEN void invivo_v1_update(const struct invivo_v1_declaration *, int,
                                    uint64_t, uint64_t)
    INVIVO_LABEL("invivo_v1_update");
INVIVO_HIDDEN void invivo_v1_assume(int) INVIVO_LABEL("invivo_v1_assume");

INVIVO_HIDDEN void invivo_v1_update(const struct invivo_v1_declaration *domain,
                                    int how, uint64_t key, uint64_t value) {
  (void)domain;
  (void)how;
  (void)key;
  (void)value;
}

INVIVO_HIDDEN void invivo_v1_assume(int holds) { (void)holds; }

/* NOLINTEND(readability-identifier-naming) */

#endif
