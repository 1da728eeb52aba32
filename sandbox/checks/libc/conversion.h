// What the formats of printf and scanf have in common.
#pragma once

#include <cstdarg>
#include <cstddef>
#include <cstring>

namespace invivo::sandbox {

/// 0 if there are no digits.
inline std::size_t takeNumber(const char *&at) {
  std::size_t value = 0;
  for (; *at >= '0' && *at <= '9'; ++at)
    value = 10 * value + (*at - '0');
  return value;
}

struct LengthModifier {
  std::size_t integerSize = sizeof(int);
  /// l: a double for scanf, and wide characters.
  bool isLong = false;
  /// L or ll.
  bool isLongDouble = false;
};

inline LengthModifier takeLengthModifier(const char *&at) {
  LengthModifier length;
  for (; *at != 0 && std::strchr("hlLqjzZt", *at); ++at) {
    length.integerSize = *at == 'h' ? length.integerSize / 2 : sizeof(long);
    length.isLongDouble = *at == 'L' || *at == 'q' || length.isLong;
    length.isLong = *at == 'l';
  }
  return length;
}

inline bool isAmong(char letter, const char *letters) {
  return letter != 0 && std::strchr(letters, letter);
}

/// The variadic form of a function that takes a va_list after its format.
template <auto WithList, class... Leading>
int variadic(Leading... leading, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const int result = WithList(leading..., pattern, arguments);
  va_end(arguments);
  return result;
}

} // namespace invivo::sandbox
