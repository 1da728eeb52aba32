/* A host that loads its library, unloads it, and loads it again. */
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
  for (int round = 0; round < 2; ++round) {
    void *library = dlopen("./libtarget.so", RTLD_LAZY);
    if (!library) {
      puts(dlerror());
      return 1;
    }
    void (*setUp)(void) = (void (*)(void))dlsym(library, "setUp");
    int (*target)(const char *, size_t) =
        (int (*)(const char *, size_t))dlsym(library, "target");
    if (setUp)
      setUp();
    printf("%d\n", target("hello", 5));
    dlclose(library);
  }
  return 0;
}
