// scanf and its family. How much they write is only known afterwards.
#include "sandbox/checks/libc/checks.h"
#include "sandbox/checks/libc/conversion.h"

#include <type_traits>

namespace invivo::sandbox {
namespace {

/// The bytes that the conversion stored, or 0 if they cannot be known.
size_t storedSize(char conversion, size_t width, LengthModifier length,
                  const void *target) {
  if (isAmong(conversion, "diouxXn"))
    return length.integerSize;
  if (isAmong(conversion, "aAeEfFgG"))
    return length.isLongDouble ? sizeof(long double)
           : length.isLong     ? sizeof(double)
                               : sizeof(float);
  if (conversion == 'p')
    return sizeof(void *);
  if (length.isLong)
    return 0;
  if (conversion == 'c')
    return std::max<size_t>(width, 1);
  return isAmong(conversion, "s[")
             ? std::strlen(static_cast<const char *>(target)) + 1
             : 0;
}

void checkStored(const char *pattern, va_list arguments, int assigned,
                 const char *function) {
  for (const char *at = std::strchr(pattern, '%'); at && assigned > 0;
       at = std::strchr(at + 1, '%')) {
    const bool isSkipped = *++at == '*';
    at += isSkipped ? 1 : 0;
    const size_t width = takeNumber(at);
    const LengthModifier length = takeLengthModifier(at);
    const char conversion = *at;
    if (conversion == '[') {
      at += at[1] == '^' ? 2 : 1;
      at = *at == 0 ? nullptr : std::strchr(at + 1, ']');
    }
    if (!at || conversion == 0)
      return;
    if (isSkipped || conversion == '%')
      continue;
    const void *target = va_arg(arguments, void *);
    const size_t size = storedSize(conversion, width, length, target);
    if (size == 0)
      return;
    writes(target, size, function);
    assigned -= conversion == 'n' ? 0 : 1;
  }
}

template <Name Function, Name WithList, class... Source>
int scan(Source... source, const char *pattern, va_list arguments) {
  if constexpr ((std::is_same_v<Source, const char *> || ...))
    readsString(source..., Function.text);
  readsString(pattern, Function.text);
  va_list again;
  va_copy(again, arguments);
  const int assigned = callGuest<WithList, int>(source..., pattern, arguments);
  checkStored(pattern, again, assigned, Function.text);
  va_end(again);
  return assigned;
}

#define SCAN_PAIR(prefix, name, ...)                                           \
  hook<prefix "v" name>(                                                       \
      scan<"v" name, prefix "v" name __VA_OPT__(, ) __VA_ARGS__>),             \
      hook<prefix name>(                                                       \
          variadic<scan<name, prefix "v" name __VA_OPT__(, ) __VA_ARGS__>      \
                       __VA_OPT__(, ) __VA_ARGS__>)
#define SCAN_HOOKS(prefix)                                                     \
  SCAN_PAIR(prefix, "scanf"), SCAN_PAIR(prefix, "fscanf", void *),             \
      SCAN_PAIR(prefix, "sscanf", const char *)

const std::array hooks = {SCAN_HOOKS(""), SCAN_HOOKS("__isoc99_"),
                          SCAN_HOOKS("__isoc23_")};

} // namespace

std::span<const Hook> scanHooks() { return hooks; }

} // namespace invivo::sandbox
