// Values to JSON and back, from one description of each type.
//
// A struct is described by INVIVO_JSON, or where its keys need more care, by
//
//   void mapJson(JsonObject &json, Type &value)
//
// which is called both to write and to read. An enumeration gives its names by
// `jsonNames(Enum)`. Reading throws std::invalid_argument, and names the key.
#pragma once

#include "typesys/support/fields.h"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <optional>
#include <set>
#include <utility>

namespace invivo {

using Json = nlohmann::ordered_json;
using JsonNames = std::vector<std::string>;

/// In ASCII, so that it is safe on a terminal too. With no indent, on one line.
std::string dump(const Json &json, int indent = 2);

/// Refuses deep nesting, as copying a tree takes a stack frame for each level.
Json parseJson(std::string_view text, int deepest = 32);

/// "maxLength" gives "max_length".
std::string snakeCase(std::string_view name);

/// Throws unless it holds.
void require(bool condition, const char *problem);
void requireOf(const std::string &key, bool condition, const std::string &kind);

template <class T> Json toJson(const T &value);
template <class T>
void readJson(const Json &json, T &value, const std::string &key);

class JsonObject {
public:
  /// Writes into `target`.
  explicit JsonObject(Json &target) : source(target), target(&target) {}
  /// Reads `source`.
  explicit JsonObject(const Json &source) : source(source) {}

  bool isReading() const { return !target; }

  template <class T> void required(const std::string &key, T &value) {
    requireOf(key, target || source.contains(key), "given");
    target ? void((*target)[key] = toJson(value))
           : readJson(source[key], value, key);
  }

  /// Always written. If it is missing, the value stays as it is.
  template <class T> void optional(const std::string &key, T &value) {
    if (has(key, true))
      required(key, value);
  }

  /// Only written if it is not the usual value.
  template <class T>
  void sparse(const std::string &key, T &value,
              const std::type_identity_t<T> &usual = {}) {
    if (has(key, target && toJson(value) != toJson(usual)))
      required(key, value);
    else
      value = usual;
  }

  /// For a bool that is stored as one of two words, the first for false.
  void choice(const std::string &key, bool &value, const JsonNames &words);

  /// For members that are stored in an object of their own.
  template <class Map> void nested(const std::string &key, Map map) {
    requireOf(key, target || (source.contains(key) && source[key].is_object()),
              "an object");
    map(target ? JsonObject((*target)[key] = Json::object())
               : JsonObject(source[key]));
  }

  /// For an array whose items need more than their own description.
  template <class T, class Map>
  void list(const std::string &key, std::vector<T> &items, Map map) {
    requireOf(key, target || (source.contains(key) && source[key].is_array()),
              "an array");
    if (target)
      (*target)[key] = Json::array();
    else
      items.resize(source[key].size());
    for (std::size_t i = 0; i < items.size(); ++i)
      map(target ? JsonObject((*target)[key][i] = Json::object())
                 : JsonObject(source[key][i]),
          items[i]);
  }

  /// For a key that is written under a condition, and is read if it is there.
  bool has(const std::string &key, bool isWritten) const {
    return target ? isWritten : source.contains(key) && !source[key].is_null();
  }

  /// For a key that is derived from others, and so is never read.
  template <class T> void derived(const std::string &key, const T &value) {
    if (target)
      (*target)[key] = toJson(value);
  }

  /// Several optional members. `names` has their keys, or the members as
  /// INVIVO_JSON lists them, with commas between.
  template <class... T> void members(std::string_view names, T &...values) {
    (optional(takeKey(names), values), ...);
  }

private:
  static std::string takeKey(std::string_view &names);

  const Json &source;
  Json *target = nullptr;
};

template <class T>
concept JsonOptional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept JsonText =
    std::same_as<T, std::string> || std::same_as<T, std::filesystem::path>;
template <class T>
concept JsonMap = requires { typename T::mapped_type; };
template <class T>
concept JsonInteger = (std::is_integral_v<T> && !std::same_as<T, bool>) ||
                      std::same_as<T, __int128>;

template <class Range, class Convert>
Json arrayOf(const Range &items, Convert convert) {
  Json array = Json::array();
  for (const auto &item : items)
    array.push_back(convert(item));
  return array;
}

template <class T> Json toJson(const T &value) {
  if constexpr (JsonOptional<T>) {
    return value ? toJson(*value) : Json();
  } else if constexpr (JsonInteger<T>) {
    return value < 0 ? Json(static_cast<std::int64_t>(value))
                     : Json(static_cast<std::uint64_t>(value));
  } else if constexpr (JsonText<T> || std::is_arithmetic_v<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return jsonNames(value).at(static_cast<std::size_t>(value));
  } else if constexpr (JsonMap<T>) {
    Json object = Json::object();
    for (const auto &[key, item] : value)
      object[key] = toJson(item);
    return object;
  } else if constexpr (std::ranges::range<T>) {
    return arrayOf(value, [](const auto &item) { return toJson(item); });
  } else {
    Json object = Json::object();
    JsonObject writer(object);
    // A copy, since the same function reads, and so may assign.
    T copy = value;
    mapJson(writer, copy);
    return object;
  }
}

std::size_t indexOfName(const Json &json, const JsonNames &names,
                        const std::string &key);

template <class T>
void readJson(const Json &json, T &value, const std::string &key) {
  if constexpr (JsonOptional<T>) {
    readJson(json, value.emplace(), key);
  } else if constexpr (JsonText<T>) {
    requireOf(key, json.is_string(), "a string");
    value = json.get<std::string>();
  } else if constexpr (std::same_as<T, bool>) {
    requireOf(key, json.is_boolean(), "true or false");
    value = json;
  } else if constexpr (JsonInteger<T>) {
    const __int128 number =
        json.is_number_unsigned()  ? __int128{json.get<std::uint64_t>()}
        : json.is_number_integer() ? json.get<std::int64_t>()
                                   : 0;
    requireOf(key, json.is_number_integer() && (number >= 0 || T(-1) < 0),
              T(-1) < 0 ? "a whole number" : "a whole number, not negative");
    value = static_cast<T>(number);
    requireOf(key, value == number, "smaller, as it is out of range");
  } else if constexpr (std::is_arithmetic_v<T>) {
    requireOf(key, json.is_number(), "a number");
    value = json;
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(indexOfName(json, jsonNames(value), key));
  } else if constexpr (JsonMap<T>) {
    requireOf(key, json.is_object(), "an object");
    for (const auto &item : json.items())
      readJson(item.value(), value[item.key()], item.key());
  } else if constexpr (std::ranges::range<T>) {
    requireOf(key, json.is_array(), "an array");
    value.clear();
    for (const Json &item : json) {
      typename T::value_type one{};
      readJson(item, one, key + "[]");
      value.insert(value.end(), std::move(one));
    }
  } else {
    requireOf(key, json.is_object(), "an object");
    JsonObject reader(json);
    mapJson(reader, value);
  }
}

template <class T> T fromJson(const Json &json) {
  T value{};
  readJson(json, value, "value");
  return value;
}

} // namespace invivo
