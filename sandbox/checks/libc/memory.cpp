// memcpy and its family. A `bound` is a fortified form's last argument.
#include "sandbox/checks/comparisons.h"
#include "sandbox/checks/libc/checks.h"
#include "sandbox/kernel/system_calls.h"
#include "sandbox/memory/heap.h"

namespace invivo::sandbox {
namespace {

template <Name Function, size_t Unit = 1>
char *moveWithin(char *to, const void *from, size_t count, size_t bound) {
  reads(from, count * Unit, Function.text);
  writes(to, count * Unit, Function.text);
  checkFortified(count, bound, Function.text);
  if (tracingGate.wanted != 0) {
    comparisons.addRoom(addressOf(to), count * Unit);
    comparisons.addRoom(addressOf(from), count * Unit);
  }
  return static_cast<char *>(std::memmove(to, from, count * Unit));
}

template <Name Function, size_t Unit = 1>
char *copyWithin(char *to, const void *from, size_t count, size_t bound) {
  // Compilers copy a struct onto itself. A negative size is reported as such.
  if (to != from && static_cast<std::int64_t>(count * Unit) > 0)
    checkApart(to, count * Unit, from, count * Unit, Function.text);
  return moveWithin<Function, Unit>(to, from, count, bound);
}

char *copyToEndWithin(char *to, const void *from, size_t size, size_t bound) {
  return copyWithin<"mempcpy">(to, from, size, bound) + size;
}

template <auto Within>
char *unbounded(char *to, const void *from, size_t size) {
  return Within(to, from, size, SIZE_MAX);
}

void hookBcopy(const void *from, char *to, size_t size) {
  moveWithin<"bcopy">(to, from, size, SIZE_MAX);
}

void *hookMemccpy(char *to, const char *from, int last, size_t size) {
  const auto *found = static_cast<const char *>(std::memchr(from, last, size));
  size = found ? found - from + 1 : size;
  copyWithin<"memccpy">(to, from, size, SIZE_MAX);
  return found ? to + size : nullptr;
}

void *setWithin(void *to, int value, size_t size, size_t bound) {
  writes(to, size, "memset");
  checkFortified(size, bound, "memset");
  return value == 0 && size >= megabyte &&
                 heap.clearLarge({addressOf(to), addressOf(to) + size})
             ? to
             : std::memset(to, value, size);
}
void *hookMemset(void *to, int value, size_t size) {
  return setWithin(to, value, size, SIZE_MAX);
}
void zeroWithin(void *to, size_t size, size_t bound) {
  setWithin(to, 0, size, bound);
}
void hookBzero(void *to, size_t size) { setWithin(to, 0, size, SIZE_MAX); }

wchar_t *wideSetWithin(wchar_t *to, wchar_t value, size_t count, size_t bound) {
  writes(to, count * sizeof *to, "wmemset");
  checkFortified(count, bound, "wmemset");
  return std::fill_n(to, count, value) - count;
}
wchar_t *hookWmemset(wchar_t *to, wchar_t value, size_t count) {
  return wideSetWithin(to, value, count, SIZE_MAX);
}

int hookMemcmp(const void *first, const void *second, size_t size) {
  reads(first, size, "memcmp");
  reads(second, size, "memcmp");
  const int result = std::memcmp(first, second, size);
  if (variations.isTracing()) {
    const auto *one = static_cast<const char *>(first);
    const auto *other = static_cast<const char *>(second);
    const size_t same = std::mismatch(one, one + size, other).first - one;
    for (const char *side : {one, other})
      variations.useBytes(Use::Argument, side, std::min(same + 1, size));
  }
  if (tracingGate.wanted == 0)
    return result;
  if (result != 0 && isTraced())
    __sanitizer_weak_hook_memcmp(CALLER, first, second, size, result);
  return comparisons.addBlocks(
             addressOf(CALLER), static_cast<const char *>(first),
             static_cast<const char *>(second), size, result == 0)
             ? 0
             : result;
}

int hookWmemcmp(const wchar_t *first, const wchar_t *second, size_t count) {
  reads(first, count * sizeof *first, "wmemcmp");
  reads(second, count * sizeof *second, "wmemcmp");
  return callGuest<"wmemcmp", int>(first, second, count);
}

const void *hookMemchr(const char *start, int value, size_t size) {
  const auto *found =
      static_cast<const char *>(std::memchr(start, value, size));
  looksAt(start, found ? found - start + 1 : size, "memchr");
  return found;
}

const void *hookMemrchr(const void *start, int value, size_t size) {
  reads(start, size, "memrchr");
  return memrchr(start, value, size);
}

const void *hookRawmemchr(const char *start, int value) {
  const auto *found = static_cast<const char *>(rawmemchr(start, value));
  reads(start, found - start + 1, "rawmemchr");
  return found;
}

void *hookMemmem(const void *haystack, size_t haystackSize, const void *needle,
                 size_t needleSize) {
  reads(haystack, haystackSize, "memmem");
  reads(needle, needleSize, "memmem");
  void *found = memmem(haystack, haystackSize, needle, needleSize);
  if (isTraced())
    __sanitizer_weak_hook_memmem(CALLER, haystack, haystackSize, needle,
                                 needleSize, found);
  return found;
}

void hookQsort(void *start, size_t count, size_t size, void *compare) {
  if (count > 1)
    writes(start, count * size, "qsort");
  callGuest<"qsort", void>(start, count, size, compare);
}

/// The C library's own makes its system call where it has to trap.
void hookRandomBytes(long start, long size) {
  if (size != 0 && callAsGuest(SYS_getrandom, {{start, size}}) != size)
    callGuest<"arc4random_buf", void>(start, size);
}

constexpr size_t wide = sizeof(wchar_t);

const std::array hooks = {
    hook<"memcpy">(unbounded<copyWithin<"memcpy">>),
    hook<"__asan_memcpy">(unbounded<copyWithin<"memcpy">>),
    hook<"__memcpy_chk">(copyWithin<"memcpy">),
    hook<"memmove">(unbounded<moveWithin<"memmove">>),
    hook<"__asan_memmove">(unbounded<moveWithin<"memmove">>),
    hook<"__memmove_chk">(moveWithin<"memmove">),
    hook<"mempcpy">(unbounded<copyToEndWithin>),
    hook<"__mempcpy_chk">(copyToEndWithin),
    hook<"wmemcpy">(unbounded<copyWithin<"wmemcpy", wide>>),
    hook<"__wmemcpy_chk">(copyWithin<"wmemcpy", wide>),
    hook<"wmemmove">(unbounded<moveWithin<"wmemmove", wide>>),
    hook<"__wmemmove_chk">(moveWithin<"wmemmove", wide>),
    hook<"bcopy">(hookBcopy),
    hook<"memccpy">(hookMemccpy),
    hook<"memset">(hookMemset),
    hook<"__asan_memset">(hookMemset),
    hook<"__memset_chk">(setWithin),
    hook<"bzero">(hookBzero),
    hook<"explicit_bzero">(hookBzero),
    hook<"__explicit_bzero_chk">(zeroWithin),
    hook<"wmemset">(hookWmemset),
    hook<"__wmemset_chk">(wideSetWithin),
    hook<"memcmp">(hookMemcmp),
    hook<"bcmp">(hookMemcmp),
    hook<"wmemcmp">(hookWmemcmp),
    hook<"memchr">(hookMemchr),
    hook<"memrchr">(hookMemrchr),
    hook<"rawmemchr">(hookRawmemchr),
    hook<"memmem">(hookMemmem),
    hook<"qsort">(hookQsort),
    hook<"arc4random_buf">(hookRandomBytes),
};

} // namespace

std::span<const Hook> memoryFunctionHooks() { return hooks; }

} // namespace invivo::sandbox
