// printf and its family.
#include "sandbox/checks/libc/checks.h"
#include "sandbox/checks/libc/conversion.h"
#include "sandbox/memory/shadow.h"

namespace invivo::sandbox {
namespace {

/// The rest of a number's register is garbage.
template <class Value> void shows(Value value, size_t size) {
  if (variations.isTracing())
    variations.useBytes(Use::Argument, static_cast<const void *>(&value),
                        std::min(size, sizeof value));
}

/// Takes the arguments of the conversion after a '%'. False where the types of
/// the following ones cannot be known.
bool checkConversion(const char *&at, va_list arguments, const char *function) {
  const auto takeAmount = [&] {
    if (*at != '*')
      return takeNumber(at);
    ++at;
    const int amount = va_arg(arguments, int);
    return amount < 0 ? SIZE_MAX : static_cast<size_t>(amount);
  };
  at += std::strspn(at, "-+ #0'I");
  takeAmount();
  size_t precision = SIZE_MAX;
  if (*at == '.') {
    ++at;
    precision = takeAmount();
  }
  const LengthModifier length = takeLengthModifier(at);
  if (isAmong(*at, "aAeEfFgG")) {
    if (length.isLongDouble)
      va_arg(arguments, long double);
    else
      shows(va_arg(arguments, double), sizeof(double));
  } else if (isAmong(*at, "diouxXcCpsSn")) {
    const void *pointer = va_arg(arguments, void *);
    shows(pointer, isAmong(*at, "cC")     ? 1
                   : isAmong(*at, "psSn") ? sizeof pointer
                                          : length.integerSize);
    if (*at == 'n')
      writes(pointer, length.integerSize, function);
    else if (pointer && *at == 's' && !length.isLong)
      readsString(static_cast<const char *>(pointer), function, precision);
    // A precision counts bytes of output, so says little of a wide string.
    else if (pointer && isAmong(*at, "sS") && precision == SIZE_MAX)
      readsString(static_cast<const wchar_t *>(pointer), function);
  } else {
    return isAmong(*at, "%m");
  }
  return true;
}

void checkArguments(const char *pattern, va_list given, const char *function) {
  readsString(pattern, function);
  va_list arguments;
  va_copy(arguments, given);
  for (const char *at = std::strchr(pattern, '%'); at;
       at = std::strchr(at + 1, '%')) {
    ++at;
    if (!checkConversion(at, arguments, function))
      break;
  }
  va_end(arguments);
}

/// Measures first where the output might not fit, so that nothing is smashed.
int format(char *to, size_t capacity, size_t bound, const char *pattern,
           va_list arguments, const char *function) {
  checkArguments(pattern, arguments, function);
  size_t size = capacity;
  if (capacity > pageSize || findPoison(addressOf(to), capacity) != 0) {
    va_list again;
    va_copy(again, arguments);
    const int length =
        callGuest<"vsnprintf", int>(nullptr, size_t{0}, pattern, again);
    va_end(again);
    if (length < 0)
      return length;
    size = std::min(capacity, static_cast<size_t>(length) + 1);
    writes(to, size, function);
  }
  checkFortified(capacity == SIZE_MAX ? size : capacity, bound, function);
  // Unlike the other, this one leaves the buffer as it is until it writes.
  // Programs append to a string by giving it as the first argument too.
  if (capacity == SIZE_MAX)
    return callGuest<"vsprintf", int>(to, pattern, arguments);
  return callGuest<"vsnprintf", int>(to, size, pattern, arguments);
}

template <Name Function>
int limitedWithin(char *to, size_t capacity, int /*level*/, size_t bound,
                  const char *pattern, va_list arguments) {
  return format(to, capacity, bound, pattern, arguments, Function.text);
}
template <Name Function>
int limited(char *to, size_t capacity, const char *pattern, va_list arguments) {
  return format(to, capacity, SIZE_MAX, pattern, arguments, Function.text);
}
template <Name Function>
int unlimitedWithin(char *to, int /*level*/, size_t bound, const char *pattern,
                    va_list arguments) {
  return format(to, SIZE_MAX, bound, pattern, arguments, Function.text);
}
template <Name Function>
int unlimited(char *to, const char *pattern, va_list arguments) {
  return format(to, SIZE_MAX, SIZE_MAX, pattern, arguments, Function.text);
}

/// For the forms that write to no buffer of the caller's.
template <Name Function, Name WithList, class... Leading>
int print(Leading... leading, const char *pattern, va_list arguments) {
  checkArguments(pattern, arguments, Function.text);
  return callGuest<WithList, int>(leading..., pattern, arguments);
}

#define PRINT_HOOKS(name, withList, ...)                                       \
  hook<withList>(print<withList, withList __VA_OPT__(, ) __VA_ARGS__>),        \
      hook<name>(variadic<print<name, withList __VA_OPT__(, ) __VA_ARGS__>     \
                              __VA_OPT__(, ) __VA_ARGS__>)

const std::array hooks = {
    hook<"vsnprintf">(limited<"vsnprintf">),
    hook<"__vsnprintf_chk">(limitedWithin<"vsnprintf">),
    hook<"snprintf">(variadic<limited<"snprintf">, char *, size_t>),
    hook<"__snprintf_chk">(
        variadic<limitedWithin<"snprintf">, char *, size_t, int, size_t>),
    hook<"vsprintf">(unlimited<"vsprintf">),
    hook<"__vsprintf_chk">(unlimitedWithin<"vsprintf">),
    hook<"sprintf">(variadic<unlimited<"sprintf">, char *>),
    hook<"__sprintf_chk">(
        variadic<unlimitedWithin<"sprintf">, char *, int, size_t>),
    PRINT_HOOKS("printf", "vprintf"),
    PRINT_HOOKS("__printf_chk", "__vprintf_chk", int),
    PRINT_HOOKS("fprintf", "vfprintf", void *),
    PRINT_HOOKS("__fprintf_chk", "__vfprintf_chk", void *, int),
    PRINT_HOOKS("dprintf", "vdprintf", int),
    PRINT_HOOKS("__dprintf_chk", "__vdprintf_chk", int, int),
    PRINT_HOOKS("asprintf", "vasprintf", char **),
    PRINT_HOOKS("__asprintf_chk", "__vasprintf_chk", char **, int),
};

} // namespace

std::span<const Hook> printHooks() { return hooks; }

} // namespace invivo::sandbox
