#pragma once

#include <invivo/api.h>

#include <cstdio>
#include <cstdlib>

#define EXPECT(condition)                                                      \
  do {                                                                         \
    if (!(condition)) {                                                        \
      std::fprintf(stderr, "line %d: %s\n", __LINE__, #condition);             \
      std::_Exit(1);                                                           \
    }                                                                          \
  } while (false)

template <class T> T valueOf(const invivo::api::Result<T> &result) {
  if (!result)
    std::fprintf(stderr, "%s\n", result.error().message.c_str());
  EXPECT(result);
  return *result;
}
