#include "program.h"

#include <dlfcn.h>

int target(const char *data, size_t size) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  int (*parse)(const char *, size_t) = dlsym(plugin, "parse");
  return parse(data, size);
}
