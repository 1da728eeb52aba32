// Environment variables, without the C library: it may not be linked yet, and
// shells define a getenv of their own.
#pragma once

namespace invivo::runtime {

/// Null unless the entry is that variable's.
inline const char *valueIn(const char *entry, const char *name) {
  for (; *name != '\0'; ++name)
    if (*entry++ != *name)
      return nullptr;
  return *entry == '=' ? entry + 1 : nullptr;
}

inline const char *findVariable(char **list, const char *name) {
  for (; list && *list; ++list)
    if (const char *value = valueIn(*list, name))
      return value;
  return nullptr;
}

inline unsigned numberAt(const char *text) {
  unsigned number = 0;
  for (; text && *text >= '0' && *text <= '9'; ++text)
    number = number * 10 + (*text - '0');
  return number;
}

} // namespace invivo::runtime
