// In a Clang of another version the plugin would crash, or fail to load with
// the name of some symbol, before any code of its own could say why.
#include <dlfcn.h>
#include <llvm/Config/llvm-config.h>
#include <unistd.h>

#include <cstdio>

namespace {

[[gnu::constructor]] void checkVersion() {
  unsigned major = 0;
  // LLVM has had it since 16.
  if (void *getVersion = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(getVersion)(
        &major, nullptr, nullptr);
  if (major == LLVM_VERSION_MAJOR)
    return;
  std::fprintf(stderr,
               "invivo-cc: its plugin is for Clang %d, but the compiler is "
               "Clang %s%u; install Clang %d, or an invivo that was built for "
               "this one\n",
               LLVM_VERSION_MAJOR, major == 0 ? "before " : "",
               major == 0 ? 16 : major, LLVM_VERSION_MAJOR);
  _exit(2);
}

} // namespace
