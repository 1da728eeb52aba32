// Lists a struct's members once, for archive.h and for json.h. Each member is
// written as `v.name`. This header needs neither library.
#pragma once

/// For the binary form, which stores them in this order.
#define INVIVO_FIELDS(Type, ...)                                               \
  template <class Archive> void serialize(Archive &archive, Type &v) {         \
    archive(__VA_ARGS__);                                                      \
  }

/// For JSON. A key is its member's name in snake_case, and may be missing.
#define INVIVO_JSON(Type, ...)                                                 \
  template <class Object> void mapJson(Object &json, Type &v) {                \
    json.members(#__VA_ARGS__, __VA_ARGS__);                                   \
  }

#define INVIVO_FIELDS_AND_JSON(Type, ...)                                      \
  INVIVO_FIELDS(Type, __VA_ARGS__)                                             \
  INVIVO_JSON(Type, __VA_ARGS__)
