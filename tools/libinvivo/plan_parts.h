// What the parts of a plan file share. Parsing throws.
#pragma once

#include "tools/libinvivo/json_text.h"

namespace invivo {

inline void require(bool condition, const char *what) {
  if (!condition)
    throw std::out_of_range(what);
}

template <class Names, class Enum>
const char *nameIn(const Names &names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

template <class Enum, class Names>
Enum parseName(const Names &names, const std::string &name) {
  const auto found = std::ranges::find(names, name);
  require(found != names.end(), "an unknown kind of argument, or of its parts");
  return static_cast<Enum>(found - names.begin());
}

inline void addUnless(Json &json, const char *key, const Json &value,
                      const Json &byDefault = Json::array()) {
  if (value != byDefault)
    json[key] = value;
}

Json placeJson(const Place &place);
Place parsePlace(const Json &json, bool needsRoot = true);

} // namespace invivo
