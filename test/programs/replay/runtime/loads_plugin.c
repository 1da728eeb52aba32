#include "show.h"

#include <dlfcn.h>

TARGET {
  void *plugin = dlopen("./data/plugin.so", RTLD_LAZY);
  SHOW(((int (*)(void))dlsym(plugin, "answer"))());
  SHOW(dlopen("./data/absent.so", RTLD_NOW));
  puts(dlerror());
  return dlclose(plugin);
}
