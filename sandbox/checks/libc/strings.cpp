// strlen and its family. A `bound` is a fortified form's last argument.
#include "sandbox/checks/comparisons.h"
#include "sandbox/checks/libc/checks.h"
#include "sandbox/memory/heap.h"

namespace invivo::sandbox {
namespace {

template <Name Function, class Char> size_t length(const Char *text) {
  return readsString(text, Function.text);
}
template <Name Function, class Char>
size_t limitedLength(const Char *text, size_t limit) {
  return readsString(text, Function.text, limit);
}

/// Checks the bytes up to the first difference. `ignored` is a mask of the bits
/// that do not count as one.
int compare(const char *first, const char *second, size_t limit,
            const char *function, int ignored = 0) {
  invented.prepareString(addressOf(first));
  invented.prepareString(addressOf(second));
  size_t same = 0;
  while (same < limit && first[same] != 0 && second[same] != 0 &&
         ((first[same] ^ second[same]) & ~ignored) == 0)
    ++same;
  looksAt(first, std::min(same + 1, limit), function);
  looksAt(second, std::min(same + 1, limit), function);
  return same == limit ? 0
                       : static_cast<unsigned char>(first[same]) -
                             static_cast<unsigned char>(second[same]);
}

void trace(void *caller, const char *first, const char *second, size_t limit,
           int result) {
  if (!isTraced() || result == 0)
    return;
  __sanitizer_weak_hook_strncmp(caller, first, second, limit, result);
  limit = std::min(limit, TextComparison::longest);
  comparisons.addTexts(addressOf(caller), {first, lengthOf(first, limit)},
                       {second, lengthOf(second, limit)});
}

int hookStrcmp(const char *first, const char *second) {
  const int result = compare(first, second, SIZE_MAX, "strcmp");
  trace(CALLER, first, second, SIZE_MAX, result);
  return result;
}
int hookStrncmp(const char *first, const char *second, size_t limit) {
  const int result = compare(first, second, limit, "strncmp");
  trace(CALLER, first, second, limit, result);
  return result;
}
int hookStrncasecmp(const char *first, const char *second, size_t limit) {
  compare(first, second, limit, "strncasecmp", 'a' ^ 'A');
  const int result = callGuest<"strncasecmp", int>(first, second, limit);
  trace(CALLER, first, second, limit, result);
  return result;
}
int hookStrcasecmp(const char *first, const char *second) {
  return hookStrncasecmp(first, second, SIZE_MAX);
}

const char *hookStrchrnul(const char *text, int value) {
  invented.prepareString(addressOf(text));
  const char *end = strchrnul(text, value);
  looksAt(text, end - text + 1, "strchr");
  return end;
}
const char *hookStrchr(const char *text, int value) {
  const char *end = hookStrchrnul(text, value);
  return *end == static_cast<char>(value) ? end : nullptr;
}
const char *hookStrrchr(const char *text, int value) {
  readsString(text, "strrchr");
  return std::strrchr(text, value);
}
template <Name Function>
const char *search(const char *text, const char *needle) {
  const size_t needleSize = readsString(needle, Function.text);
  const char *found = callGuest<Function, const char *>(text, needle);
  readsString(text, Function.text,
              found ? found - text + needleSize : SIZE_MAX);
  if (isTraced() && !found) {
    __sanitizer_weak_hook_memmem(CALLER, text, 0, needle, needleSize, nullptr);
    comparisons.addTexts(addressOf(CALLER),
                         {text, lengthOf(text, TextComparison::longest)},
                         {needle, needleSize}, true);
  }
  return found;
}

template <Name Function, bool IsOfSet>
size_t span(const char *text, const char *set) {
  readsString(set, Function.text);
  const size_t size =
      IsOfSet ? std::strspn(text, set) : std::strcspn(text, set);
  looksAt(text, size + 1, Function.text);
  return size;
}
const char *hookStrpbrk(const char *text, const char *set) {
  text += span<"strpbrk", false>(text, set);
  return *text != 0 ? text : nullptr;
}

template <Name Function>
char *tokenize(char *text, const char *set, char **rest) {
  if (text) {
    const size_t skipped = span<Function, true>(text, set);
    span<Function, false>(text + skipped, set);
  }
  char *token = callGuest<Function, char *>(text, set, rest);
  if (token)
    readsString(token, Function.text);
  return token;
}
char *hookStrsep(char **rest, const char *set) {
  if (*rest)
    span<"strsep", false>(*rest, set);
  return strsep(rest, set);
}

/// Copies at most `limit` characters after `kept` others, then terminates.
/// Returns the end.
template <class Char>
Char *append(Char *to, size_t kept, const Char *from, size_t limit,
             size_t bound, const char *function) {
  const size_t size = readsString(from, function, limit);
  checkApart(to, (kept + size + 1) * sizeof(Char), from,
             std::min(size + 1, limit) * sizeof(Char), function);
  writes(to + kept, (size + 1) * sizeof(Char), function);
  checkFortified(kept + size + 1, bound, function);
  std::memcpy(to + kept, from, size * sizeof(Char));
  to[kept + size] = 0;
  return to + kept + size;
}

template <Name Function, class Char = char, bool ReturnsEnd = false>
Char *copyWithin(Char *to, const Char *from, size_t bound) {
  Char *end = append(to, 0, from, SIZE_MAX, bound, Function.text);
  return ReturnsEnd ? end : to;
}

template <Name Function, class Char = char>
Char *limitedCatWithin(Char *to, const Char *from, size_t limit, size_t bound) {
  append(to, readsString(to, Function.text), from, limit, bound, Function.text);
  return to;
}
template <Name Function, class Char = char>
Char *catWithin(Char *to, const Char *from, size_t bound) {
  return limitedCatWithin<Function>(to, from, SIZE_MAX, bound);
}

template <Name Function, class Char = char, bool ReturnsEnd = false>
Char *padWithin(Char *to, const Char *from, size_t count, size_t bound) {
  const size_t size = readsString(from, Function.text, count);
  const size_t read = std::min(size + 1, count) * sizeof(Char);
  checkApart(to, read, from, read, Function.text);
  writes(to, count * sizeof(Char), Function.text);
  checkFortified(count, bound, Function.text);
  std::memcpy(to, from, size * sizeof(Char));
  std::memset(to + size, 0, (count - size) * sizeof(Char));
  return ReturnsEnd ? to + size : to;
}

/// Returns the length that the string would have had with room enough.
template <Name Function, class Char>
size_t truncate(Char *to, size_t kept, const Char *from, size_t capacity,
                size_t bound) {
  const size_t size = readsString(from, Function.text);
  if (kept < capacity)
    append(to, kept, from, capacity - kept - 1, SIZE_MAX, Function.text);
  checkFortified(capacity, bound, Function.text);
  return kept + size;
}
template <Name Function, class Char = char>
size_t truncatingCopyWithin(Char *to, const Char *from, size_t capacity,
                            size_t bound) {
  return truncate<Function>(to, 0, from, capacity, bound);
}
template <Name Function, class Char = char>
size_t truncatingCatWithin(Char *to, const Char *from, size_t capacity,
                           size_t bound) {
  return truncate<Function>(to, readsString(to, Function.text, capacity), from,
                            capacity, bound);
}

template <auto Within, class Char = char>
Char *unbounded(Char *to, const Char *from) {
  return Within(to, from, SIZE_MAX);
}
template <auto Within, class Char = char>
auto unboundedWithCount(Char *to, const Char *from, size_t count) {
  return Within(to, from, count, SIZE_MAX);
}

template <Name Function>
char *limitedDuplicate(const char *text, size_t limit) {
  const size_t size = readsString(text, Function.text, limit);
  char *copy = pointerAt<char>(heap.allocate(size + 1, 1, true, Function.text));
  return copy ? static_cast<char *>(std::memcpy(copy, text, size)) : nullptr;
}
char *hookStrdup(const char *text) {
  return limitedDuplicate<"strdup">(text, SIZE_MAX);
}

/// The character after a number is read too.
/// The last two are a base and a locale, or as many of those as it takes.
template <Name Function, class Number, class Char = char>
Number convert(const Char *text, const Char **end, long third,
               long fourth = 0) {
  const Char *stop = text;
  const auto value = callGuest<Function, Number>(text, &stop, third, fourth);
  reads(text, (stop - text + 1) * sizeof(Char), Function.text);
  if (std::is_integral_v<Number> && sizeof(Char) == 1 && stop == text &&
      (tracingGate.wanted & TracingGate::bytes) != 0)
    comparisons.addByte(ComparisonKind::NoDigits, addressOf(CALLER),
                        addressOf(text), third);
  if (end) {
    writes(static_cast<const void *>(end), sizeof stop, Function.text);
    *end = stop;
  }
  return value;
}
long hookAtol(const char *text) {
  return convert<"strtol", long, char>(text, nullptr, 10);
}
double hookAtof(const char *text) {
  return convert<"strtod", double, char>(text, nullptr, 0);
}
template <Name Function, class Number = long, class Char = char>
Hook numberHook() {
  return hook<Function>(convert<Function, Number, Char>);
}
#define INTEGER_HOOKS(prefix, Char)                                            \
  numberHook<prefix "l", long, Char>(), numberHook<prefix "ul", long, Char>(), \
      numberHook<prefix "ll", long, Char>(),                                   \
      numberHook<prefix "ull", long, Char>(),                                  \
      numberHook<prefix "imax", long, Char>(),                                 \
      numberHook<prefix "umax", long, Char>(),                                 \
      numberHook<prefix "l_l", long, Char>(),                                  \
      numberHook<prefix "ul_l", long, Char>(),                                 \
      numberHook<prefix "ll_l", long, Char>(),                                 \
      numberHook<prefix "ull_l", long, Char>()

size_t hookStrftime(char *to, size_t capacity, const char *pattern,
                    const void *time) {
  readsString(pattern, "strftime");
  const auto size = callGuest<"strftime", size_t>(to, capacity, pattern, time);
  writes(to, size == 0 ? 0 : size + 1, "strftime");
  return size;
}

const std::array hooks = {
    hook<"strlen">(length<"strlen", char>),
    hook<"strnlen">(limitedLength<"strnlen", char>),
    hook<"wcslen">(length<"wcslen", wchar_t>),
    hook<"wcsnlen">(limitedLength<"wcsnlen", wchar_t>),
    hook<"strcmp">(hookStrcmp),
    hook<"strncmp">(hookStrncmp),
    hook<"strcasecmp">(hookStrcasecmp),
    hook<"strncasecmp">(hookStrncasecmp),
    hook<"strchr">(hookStrchr),
    hook<"index">(hookStrchr),
    hook<"strchrnul">(hookStrchrnul),
    hook<"strrchr">(hookStrrchr),
    hook<"rindex">(hookStrrchr),
    hook<"strstr">(search<"strstr">),
    hook<"strcasestr">(search<"strcasestr">),
    hook<"strspn">(span<"strspn", true>),
    hook<"strcspn">(span<"strcspn", false>),
    hook<"strpbrk">(hookStrpbrk),
    hook<"strtok">(tokenize<"strtok">),
    hook<"strtok_r">(tokenize<"strtok_r">),
    hook<"strsep">(hookStrsep),

    hook<"strcpy">(unbounded<copyWithin<"strcpy">>),
    hook<"__strcpy_chk">(copyWithin<"strcpy">),
    hook<"stpcpy">(unbounded<copyWithin<"stpcpy", char, true>>),
    hook<"__stpcpy_chk">(copyWithin<"stpcpy", char, true>),
    hook<"wcscpy">(unbounded<copyWithin<"wcscpy", wchar_t>, wchar_t>),
    hook<"__wcscpy_chk">(copyWithin<"wcscpy", wchar_t>),
    hook<"strcat">(unbounded<catWithin<"strcat">>),
    hook<"__strcat_chk">(catWithin<"strcat">),
    hook<"wcscat">(unbounded<catWithin<"wcscat", wchar_t>, wchar_t>),
    hook<"__wcscat_chk">(catWithin<"wcscat", wchar_t>),
    hook<"strncat">(unboundedWithCount<limitedCatWithin<"strncat">>),
    hook<"__strncat_chk">(limitedCatWithin<"strncat">),
    hook<"wcsncat">(
        unboundedWithCount<limitedCatWithin<"wcsncat", wchar_t>, wchar_t>),
    hook<"__wcsncat_chk">(limitedCatWithin<"wcsncat", wchar_t>),
    hook<"strncpy">(unboundedWithCount<padWithin<"strncpy">>),
    hook<"__strncpy_chk">(padWithin<"strncpy">),
    hook<"stpncpy">(unboundedWithCount<padWithin<"stpncpy", char, true>>),
    hook<"__stpncpy_chk">(padWithin<"stpncpy", char, true>),
    hook<"wcsncpy">(unboundedWithCount<padWithin<"wcsncpy", wchar_t>, wchar_t>),
    hook<"__wcsncpy_chk">(padWithin<"wcsncpy", wchar_t>),
    hook<"strlcpy">(unboundedWithCount<truncatingCopyWithin<"strlcpy">>),
    hook<"__strlcpy_chk">(truncatingCopyWithin<"strlcpy">),
    hook<"strlcat">(unboundedWithCount<truncatingCatWithin<"strlcat">>),
    hook<"__strlcat_chk">(truncatingCatWithin<"strlcat">),
    hook<"wcslcpy">(
        unboundedWithCount<truncatingCopyWithin<"wcslcpy", wchar_t>, wchar_t>),
    hook<"__wcslcpy_chk">(truncatingCopyWithin<"wcslcpy", wchar_t>),
    hook<"wcslcat">(
        unboundedWithCount<truncatingCatWithin<"wcslcat", wchar_t>, wchar_t>),
    hook<"__wcslcat_chk">(truncatingCatWithin<"wcslcat", wchar_t>),
    hook<"__strdup">(hookStrdup),
    hook<"__strndup">(limitedDuplicate<"strndup">),
    hook<"strdup">(hookStrdup),
    hook<"strndup">(limitedDuplicate<"strndup">),
    hook<"strftime">(hookStrftime),

    hook<"atoi">(hookAtol),
    hook<"atol">(hookAtol),
    hook<"atoll">(hookAtol),
    hook<"atof">(hookAtof),
    INTEGER_HOOKS("strto", char),
    INTEGER_HOOKS("__isoc23_strto", char),
    INTEGER_HOOKS("wcsto", wchar_t),
    INTEGER_HOOKS("__isoc23_wcsto", wchar_t),
    numberHook<"strtold", long double>(),
    numberHook<"strtof_l", float>(),
    numberHook<"strtod_l", double>(),
    numberHook<"wcstod", double, wchar_t>(),
    numberHook<"strtof", float>(),
    numberHook<"strtod", double>(),
};

} // namespace

std::span<const Hook> stringFunctionHooks() { return hooks; }

} // namespace invivo::sandbox
