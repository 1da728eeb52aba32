/* With PLUGIN, the plugin, which finds the C library's functions first. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(*-reserved-*) */
#endif

#include "program.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#ifdef PLUGIN
char *exchange(char *given) {
  free(given);
  return calloc(1, 8);
}
#else
static char *(*exchange)(char *);

void setUp(void) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND);
  exchange = (char *(*)(char *))dlsym(plugin, "exchange");
  free(exchange(strdup("before")));
}

int target(const char *data, size_t size) {
  char *block = exchange(strdup("during"));
  const int last = block[isTriggered(data, size) ? 7 + PLANTED : 0] != 0;
  free(block);
  return last;
}
#endif
