// The guest's C library has no checks, so JIT code calls our hooks in its
// place. They check at least the bytes that AddressSanitizer's interceptors do.
// Functions that use no state run our own C library's code; the others run the
// guest's.
#pragma once

#include "sandbox/guest/control.h"
#include "sandbox/guest/hooks.h"
#include "sandbox/guest/variations.h"
#include "sandbox/memory/invented.h"
#include "sandbox/memory/shadow.h"

#include <algorithm>
#include <cstring>

// NOLINTBEGIN(*-reserved-*,readability-identifier-naming)
extern "C" {
void __sanitizer_weak_hook_memcmp(void *caller, const void *first,
                                  const void *second, std::size_t size,
                                  int result);
void __sanitizer_weak_hook_strncmp(void *caller, const char *first,
                                   const char *second, std::size_t size,
                                   int result);
void __sanitizer_weak_hook_memmem(void *caller, const void *haystack,
                                  std::size_t haystackSize, const void *needle,
                                  std::size_t needleSize, void *result);
}
// NOLINTEND(*-reserved-*,readability-identifier-naming)

#define CALLER __builtin_return_address(0)

namespace invivo::sandbox {

using std::size_t;

/// A function's name, as a template argument.
template <size_t Size> struct Name {
  constexpr Name(const char (&letters)[Size]) {
    std::ranges::copy(letters, text);
  }
  char text[Size]{};
};

template <Name Function> inline constinit Address guestAddress = 0;

/// Calls the guest's own function, for which `hook` has made an entry.
template <Name Function, class Result, class... Arguments>
Result callGuest(Arguments... arguments) {
  return pointerAt<Result(Arguments...)>(guestAddress<Function>)(arguments...);
}

template <Name Function, class Signature> Hook hook(Signature *function) {
  return {Function.text, addressOf(function), &guestAddress<Function>};
}

inline void reads(const void *start, size_t size, const char *function) {
  if (inspects || !isShortAndUsable(addressOf(start), size))
    checkAccess(start, size, false, function);
}
inline void writes(const void *start, size_t size, const char *function) {
  if (inspects || !isShortAndUsable(addressOf(start), size))
    checkAccess(start, size, true, function);
}

/// For bytes whose values matter, as they do not to a copy.
inline void looksAt(const void *start, size_t size, const char *function,
                    Use use = Use::Argument) {
  reads(start, size, function);
  if (variations.isTracing())
    variations.useBytes(use, start, size);
}

inline size_t lengthOf(const char *text, size_t limit) {
  invented.prepareString(addressOf(text));
  return strnlen(text, limit);
}
inline size_t lengthOf(const wchar_t *text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length] != 0)
    ++length;
  return length;
}

/// Reads up to the terminator or the limit, and returns the length.
template <class Char>
size_t readsString(const Char *text, const char *function,
                   size_t limit = SIZE_MAX) {
  const size_t length = lengthOf(text, limit);
  looksAt(text, std::min(length + 1, limit) * sizeof(Char), function);
  return length;
}

inline void checkApart(const void *to, size_t toSize, const void *from,
                       size_t fromSize, const char *function) {
  const AddressRange source = {addressOf(from), addressOf(from) + fromSize};
  if (toSize > 0 && fromSize > 0 &&
      source.overlaps({addressOf(to), addressOf(to) + toSize})) {
    // An overflow can run on into the other object, and is then the cause.
    reads(from, fromSize, function);
    writes(to, toSize, function);
    reportFault({Fault::Overlap, addressOf(to), toSize, Access::Write, function,
                 source});
  }
}

/// What _FORTIFY_SOURCE adds: the compiler's own bound, which also holds within
/// a struct. It comes second, as the shadow gives the better report.
inline void checkFortified(size_t size, size_t bound, const char *function) {
  if (size <= bound)
    return;
  execution.errorOutputSize = 0;
  noteErrorOutput("*** buffer overflow detected ***");
  reportFault({.kind = Fault::Abort, .function = function});
}

} // namespace invivo::sandbox
