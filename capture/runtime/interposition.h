// For the functions that the runtime defines in place of the host's libraries'.
#pragma once

#include <dlfcn.h>

#include <atomic>

#define EXPORT extern "C" [[gnu::visibility("default")]]

namespace invivo::runtime {

/// The definition that the host would have had without the runtime.
template <class Function> class NextFunction {
public:
  constexpr explicit NextFunction(const char *name) : name(name) {}

  /// The first call is not safe in a signal handler.
  Function *get() {
    if (!found)
      found = reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name));
    return found;
  }

private:
  const char *name;
  std::atomic<Function *> found = nullptr;
};

} // namespace invivo::runtime
