#include "typesys/support/json.h"

#include "typesys/support/text.h"

#include <fmt/format.h>

namespace invivo {

std::string dump(const Json &json, int indent) {
  return json.dump(indent > 0 ? indent : -1, ' ', true,
                   Json::error_handler_t::replace) +
         '\n';
}

Json parseJson(std::string_view text, int deepest) {
  return Json::parse(text, [&](int depth, Json::parse_event_t, const Json &) {
    if (depth > deepest)
      throw std::invalid_argument(
          fmt::format("it is nested more than {} deep", deepest));
    return true;
  });
}

std::string snakeCase(std::string_view name) {
  std::string key;
  for (const char letter : name)
    if (letter >= 'A' && letter <= 'Z')
      key += {'_', static_cast<char>(letter - 'A' + 'a')};
    else
      key += letter;
  return key;
}

void require(bool condition, const char *problem) {
  if (!condition)
    throw std::invalid_argument(problem);
}

void requireOf(const std::string &key, bool condition,
               const std::string &kind) {
  if (!condition)
    throw std::invalid_argument(fmt::format("'{}' must be {}", key, kind));
}

std::size_t indexOfName(const Json &json, const JsonNames &names,
                        const std::string &key) {
  const auto found = std::ranges::find(
      names, json.is_string() ? json.get<std::string>() : "?");
  requireOf(key, found != names.end(), "one of: " + joined(names));
  return found - names.begin();
}

std::string JsonObject::takeKey(std::string_view &names) {
  const std::string_view member = names.substr(0, names.find(','));
  names.remove_prefix(std::min(member.size() + 1, names.size()));
  return snakeCase(member.substr(member.find_last_of(". ") + 1));
}

void JsonObject::choice(const std::string &key, bool &value,
                        const JsonNames &words) {
  std::string word = words[value ? 1 : 0];
  required(key, word);
  value = indexOfName(word, words, key) == 1;
}

} // namespace invivo
