// What all of our JSON shares.
#pragma once

#include "typesys/plan.h"

#include <nlohmann/json.hpp>

namespace invivo {

using Json = nlohmann::ordered_json;

/// In ASCII, so that it is safe on a terminal too.
inline std::string dump(const Json &json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

template <class Range, class Convert>
Json arrayOf(const Range &items, Convert convert) {
  Json array = Json::array();
  for (const auto &item : items)
    array.push_back(convert(item));
  return array;
}

inline void addUntil(Json &json, const Until &until) {
  json["until"] = until.goesOn ? "exit" : "return";
  if (until.steps != 0)
    json["max_steps"] = until.steps;
}

} // namespace invivo
