// The guest's C library has no checks, so JIT code calls these in its place.
// They check the bytes that AddressSanitizer's interceptors do. Functions that
// use no state run our own C library's code; the others run the guest's.
#include "sandbox/checks/heap.h"
#include "sandbox/checks/hooks.h"
#include "sandbox/checks/shadow.h"

#include <cstdarg>
#include <cstring>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
void __sanitizer_weak_hook_memcmp(void *caller, const void *first,
                                  const void *second, std::size_t size,
                                  int result);
void __sanitizer_weak_hook_strncmp(void *caller, const char *first,
                                   const char *second, std::size_t size,
                                   int result);
void __sanitizer_weak_hook_strcmp(void *caller, const char *first,
                                  const char *second, int result);
void __sanitizer_weak_hook_memmem(void *caller, const void *haystack,
                                  std::size_t haystackSize, const void *needle,
                                  std::size_t needleSize, void *result);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

#define CALLER __builtin_return_address(0)

namespace invivo::sandbox {
namespace {

using std::size_t;

constinit struct {
  Address strncasecmp, vsnprintf, fread, fwrite, longjmp;
} guest{};

void reads(const void *start, size_t size, const char *function) {
  checkAccess(start, size, false, function);
}
void writes(const void *start, size_t size, const char *function) {
  checkAccess(start, size, true, function);
}

/// Reads up to the terminator or the limit, and returns the length.
size_t readsString(const char *text, const char *function,
                   size_t limit = SIZE_MAX) {
  const size_t length = strnlen(text, limit);
  reads(text, std::min(length + 1, limit), function);
  return length;
}

void *copy(void *to, const void *from, size_t size, const char *function) {
  reads(from, size, function);
  writes(to, size, function);
  return std::memmove(to, from, size);
}

void *hookMemcpy(void *to, const void *from, size_t size) {
  return copy(to, from, size, "memcpy");
}
void *hookMemmove(void *to, const void *from, size_t size) {
  return copy(to, from, size, "memmove");
}
void *hookMempcpy(char *to, const void *from, size_t size) {
  return static_cast<char *>(copy(to, from, size, "mempcpy")) + size;
}
void *hookMemset(void *to, int value, size_t size) {
  writes(to, size, "memset");
  return std::memset(to, value, size);
}

int hookMemcmp(const void *first, const void *second, size_t size) {
  reads(first, size, "memcmp");
  reads(second, size, "memcmp");
  const int result = std::memcmp(first, second, size);
  __sanitizer_weak_hook_memcmp(CALLER, first, second, size, result);
  return result;
}

const void *hookMemchr(const char *start, int value, size_t size) {
  const auto *found =
      static_cast<const char *>(std::memchr(start, value, size));
  reads(start, found ? found - start + 1 : size, "memchr");
  return found;
}

void *hookMemmem(const void *haystack, size_t haystackSize, const void *needle,
                 size_t needleSize) {
  reads(haystack, haystackSize, "memmem");
  reads(needle, needleSize, "memmem");
  void *found = memmem(haystack, haystackSize, needle, needleSize);
  __sanitizer_weak_hook_memmem(CALLER, haystack, haystackSize, needle,
                               needleSize, found);
  return found;
}

size_t hookStrlen(const char *text) { return readsString(text, "strlen"); }
size_t hookStrnlen(const char *text, size_t limit) {
  return readsString(text, "strnlen", limit);
}

/// Checks the bytes up to the first difference. `ignored` is a mask of the bits
/// that do not count as one.
int compare(const char *first, const char *second, size_t limit,
            const char *function, int ignored = 0) {
  size_t same = 0;
  while (same < limit && first[same] != 0 && second[same] != 0 &&
         ((first[same] ^ second[same]) & ~ignored) == 0)
    ++same;
  reads(first, std::min(same + 1, limit), function);
  reads(second, std::min(same + 1, limit), function);
  return same == limit ? 0
                       : static_cast<unsigned char>(first[same]) -
                             static_cast<unsigned char>(second[same]);
}

int hookStrcmp(const char *first, const char *second) {
  const int result = compare(first, second, SIZE_MAX, "strcmp");
  __sanitizer_weak_hook_strcmp(CALLER, first, second, result);
  return result;
}
int hookStrncmp(const char *first, const char *second, size_t limit) {
  const int result = compare(first, second, limit, "strncmp");
  __sanitizer_weak_hook_strncmp(CALLER, first, second, limit, result);
  return result;
}
int hookStrncasecmp(const char *first, const char *second, size_t limit) {
  compare(first, second, limit, "strncasecmp", 'a' ^ 'A');
  const int result =
      pointerAt<decltype(hookStrncmp)>(guest.strncasecmp)(first, second, limit);
  __sanitizer_weak_hook_strncmp(CALLER, first, second, limit, result);
  return result;
}
int hookStrcasecmp(const char *first, const char *second) {
  return hookStrncasecmp(first, second, SIZE_MAX);
}

const char *hookStrchr(const char *text, int value) {
  const char *end = strchrnul(text, value);
  reads(text, end - text + 1, "strchr");
  return *end == static_cast<char>(value) ? end : nullptr;
}
const char *hookStrrchr(const char *text, int value) {
  readsString(text, "strrchr");
  return std::strrchr(text, value);
}
const char *hookStrstr(const char *text, const char *needle) {
  const size_t needleSize = readsString(needle, "strstr");
  const char *found = std::strstr(text, needle);
  readsString(text, "strstr", found ? found - text + needleSize : SIZE_MAX);
  __sanitizer_weak_hook_memmem(CALLER, text, 0, needle, needleSize, nullptr);
  return found;
}
size_t hookStrspn(const char *text, const char *set) {
  readsString(set, "strspn");
  const size_t length = std::strspn(text, set);
  reads(text, length + 1, "strspn");
  return length;
}
size_t hookStrcspn(const char *text, const char *set) {
  readsString(set, "strcspn");
  const size_t length = std::strcspn(text, set);
  reads(text, length + 1, "strcspn");
  return length;
}

/// Copies at most `limit` characters, then terminates. Returns the end.
char *copyString(char *to, const char *from, const char *function,
                 size_t limit = SIZE_MAX) {
  const size_t length = readsString(from, function, limit);
  writes(to, length + 1, function);
  std::memmove(to, from, length);
  to[length] = 0;
  return to + length;
}

char *hookStpcpy(char *to, const char *from) {
  return copyString(to, from, "stpcpy");
}
char *hookStrcpy(char *to, const char *from) {
  copyString(to, from, "strcpy");
  return to;
}
char *hookStrncpy(char *to, const char *from, size_t size) {
  readsString(from, "strncpy", size);
  writes(to, size, "strncpy");
  return std::strncpy(to, from, size);
}
char *hookStrcat(char *to, const char *from) {
  copyString(to + readsString(to, "strcat"), from, "strcat");
  return to;
}
char *hookStrncat(char *to, const char *from, size_t limit) {
  copyString(to + readsString(to, "strncat"), from, "strncat", limit);
  return to;
}
char *duplicate(const char *text, size_t limit, const char *function) {
  const size_t length = readsString(text, function, limit);
  char *result = pointerAt<char>(heap.allocate(length + 1, 1, false, function));
  copyString(result, text, function, length);
  return result;
}
char *hookStrdup(const char *text) {
  return duplicate(text, SIZE_MAX, "strdup");
}
char *hookStrndup(const char *text, size_t limit) {
  return duplicate(text, limit, "strndup");
}

/// Measures first where the output might not fit, so that nothing is smashed.
int format(char *to, size_t capacity, const char *pattern, va_list arguments,
           const char *function) {
  auto *print =
      pointerAt<int(char *, size_t, const char *, va_list)>(guest.vsnprintf);
  if (capacity > pageSize || findPoison(addressOf(to), capacity) != 0) {
    va_list again;
    va_copy(again, arguments);
    const int length = print(nullptr, 0, pattern, again);
    va_end(again);
    if (length < 0)
      return length;
    capacity = std::min(capacity, static_cast<size_t>(length) + 1);
    writes(to, capacity, function);
  }
  return print(to, capacity, pattern, arguments);
}
int hookVsnprintf(char *to, size_t capacity, const char *pattern,
                  va_list arguments) {
  return format(to, capacity, pattern, arguments, "vsnprintf");
}
int hookVsprintf(char *to, const char *pattern, va_list arguments) {
  return format(to, SIZE_MAX, pattern, arguments, "vsprintf");
}
int hookSnprintf(char *to, size_t capacity, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int length = format(to, capacity, pattern, arguments, "snprintf");
  va_end(arguments);
  return length;
}
int hookSprintf(char *to, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int length = format(to, SIZE_MAX, pattern, arguments, "sprintf");
  va_end(arguments);
  return length;
}

int hookFortifiedVsnprintf(char *to, size_t capacity, int /*level*/,
                           size_t /*objectSize*/, const char *pattern,
                           va_list arguments) {
  return hookVsnprintf(to, capacity, pattern, arguments);
}
int hookFortifiedVsprintf(char *to, int /*level*/, size_t /*objectSize*/,
                          const char *pattern, va_list arguments) {
  return hookVsprintf(to, pattern, arguments);
}
int hookFortifiedSnprintf(char *to, size_t capacity, int /*level*/,
                          size_t /*objectSize*/, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int length = format(to, capacity, pattern, arguments, "snprintf");
  va_end(arguments);
  return length;
}
int hookFortifiedSprintf(char *to, int /*level*/, size_t /*objectSize*/,
                         const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int length = format(to, SIZE_MAX, pattern, arguments, "sprintf");
  va_end(arguments);
  return length;
}

size_t hookFread(void *to, size_t size, size_t count, void *stream) {
  count = pointerAt<decltype(hookFread)>(guest.fread)(to, size, count, stream);
  writes(to, size * count, "fread");
  return count;
}
size_t hookFwrite(void *from, size_t size, size_t count, void *stream) {
  reads(from, size * count, "fwrite");
  return pointerAt<decltype(hookFwrite)>(guest.fwrite)(from, size, count,
                                                       stream);
}

/// The host's exit handlers are not part of the call.
[[noreturn]] void hookExit() { endExecution(Ending::Exited); }

[[noreturn]] void hookAssertFail(const char *condition) {
  execution.errorOutputSize = 0;
  noteErrorOutput("Assertion `");
  noteErrorOutput(std::string_view(condition).substr(0, 400));
  noteErrorOutput("' failed.");
  reportFault({.kind = Fault::Abort, .function = "__assert_fail"});
}

[[noreturn]] void hookLongjmp(const std::uint64_t *buffer, int value) {
  // glibc stores the stack pointer seventh, scrambled with a thread's secret.
  std::uint64_t secret = 0;
  asm("mov %%fs:0x30, %0" : "=r"(secret));
  const Address target = std::rotr(buffer[6], 17) ^ secret;
  if (target > guestStack.end && target < guestStackTop)
    endExecution(Ending::Escaped);
  pointerAt<decltype(hookLongjmp)>(guest.longjmp)(buffer, value);
  __builtin_unreachable();
}

// Fortified functions are checked as the plain ones, against the shadow.
const std::array hooks = {
    Hook{"memcpy", addressOf(hookMemcpy)},
    Hook{"__asan_memcpy", addressOf(hookMemcpy)},
    Hook{"__memcpy_chk", addressOf(hookMemcpy)},
    Hook{"memmove", addressOf(hookMemmove)},
    Hook{"__asan_memmove", addressOf(hookMemmove)},
    Hook{"__memmove_chk", addressOf(hookMemmove)},
    Hook{"memset", addressOf(hookMemset)},
    Hook{"__asan_memset", addressOf(hookMemset)},
    Hook{"__memset_chk", addressOf(hookMemset)},
    Hook{"mempcpy", addressOf(hookMempcpy)},
    Hook{"__mempcpy_chk", addressOf(hookMempcpy)},
    Hook{"memcmp", addressOf(hookMemcmp)},
    Hook{"bcmp", addressOf(hookMemcmp)},
    Hook{"memchr", addressOf(hookMemchr)},
    Hook{"memmem", addressOf(hookMemmem)},
    Hook{"strlen", addressOf(hookStrlen)},
    Hook{"strnlen", addressOf(hookStrnlen)},
    Hook{"strcmp", addressOf(hookStrcmp)},
    Hook{"strncmp", addressOf(hookStrncmp)},
    Hook{"strcasecmp", addressOf(hookStrcasecmp)},
    Hook{"strncasecmp", addressOf(hookStrncasecmp), &guest.strncasecmp},
    Hook{"strchr", addressOf(hookStrchr)},
    Hook{"strrchr", addressOf(hookStrrchr)},
    Hook{"strstr", addressOf(hookStrstr)},
    Hook{"strspn", addressOf(hookStrspn)},
    Hook{"strcspn", addressOf(hookStrcspn)},
    Hook{"stpcpy", addressOf(hookStpcpy)},
    Hook{"__stpcpy_chk", addressOf(hookStpcpy)},
    Hook{"strcpy", addressOf(hookStrcpy)},
    Hook{"__strcpy_chk", addressOf(hookStrcpy)},
    Hook{"strncpy", addressOf(hookStrncpy)},
    Hook{"__strncpy_chk", addressOf(hookStrncpy)},
    Hook{"strcat", addressOf(hookStrcat)},
    Hook{"__strcat_chk", addressOf(hookStrcat)},
    Hook{"strncat", addressOf(hookStrncat)},
    Hook{"__strncat_chk", addressOf(hookStrncat)},
    Hook{"strdup", addressOf(hookStrdup)},
    Hook{"strndup", addressOf(hookStrndup)},
    Hook{"vsnprintf", addressOf(hookVsnprintf), &guest.vsnprintf},
    Hook{"__vsnprintf_chk", addressOf(hookFortifiedVsnprintf)},
    Hook{"vsprintf", addressOf(hookVsprintf)},
    Hook{"__vsprintf_chk", addressOf(hookFortifiedVsprintf)},
    Hook{"snprintf", addressOf(hookSnprintf)},
    Hook{"__snprintf_chk", addressOf(hookFortifiedSnprintf)},
    Hook{"sprintf", addressOf(hookSprintf)},
    Hook{"__sprintf_chk", addressOf(hookFortifiedSprintf)},
    Hook{"fread", addressOf(hookFread), &guest.fread},
    Hook{"fwrite", addressOf(hookFwrite), &guest.fwrite},
    Hook{"exit", addressOf(hookExit)},
    Hook{"__assert_fail", addressOf(hookAssertFail)},
    Hook{"longjmp", addressOf(hookLongjmp), &guest.longjmp},
    Hook{"_longjmp", addressOf(hookLongjmp)},
    Hook{"siglongjmp", addressOf(hookLongjmp)},
    Hook{"__longjmp_chk", addressOf(hookLongjmp)},
};

} // namespace

std::span<const Hook> libcHooks() { return hooks; }

} // namespace invivo::sandbox
