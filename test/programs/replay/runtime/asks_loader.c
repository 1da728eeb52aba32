/* Built without bitcode, as an unwinder is. */
#define _GNU_SOURCE /* NOLINT(*-reserved-*) */
#include <link.h>

int askForCaller(int (*visit)(struct dl_phdr_info *, size_t, void *)) {
  return dl_iterate_phdr(visit, __builtin_return_address(0));
}
