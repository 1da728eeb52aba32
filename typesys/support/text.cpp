#include "typesys/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fmt/ranges.h>

namespace invivo {

std::string printable(std::string_view text) {
  // fmt's debug form does the escaping, but adds quotes and escapes its own.
  const std::string literal = fmt::format("{:?}", text);
  std::string result;
  for (std::size_t i = 1; i + 1 < literal.size(); ++i) {
    if (literal[i] == '\\' && (literal[i + 1] == '"' || literal[i + 1] == '\\'))
      ++i;
    result += literal[i];
  }
  return result;
}

std::string quoted(std::string_view bytes, std::size_t limit) {
  return fmt::format("{:?}{}", bytes.substr(0, limit),
                     bytes.size() > limit ? "..." : "");
}

std::string shellWord(const std::string &text) {
  if (!text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
        return std::isalnum(letter) || std::strchr("/._-+", letter);
      }))
    return text;
  // What `printable` would change is spelt as bash and zsh read it.
  if (printable(text) != text) {
    std::string word = "$'";
    for (const unsigned char letter : text)
      word += letter < ' ' || letter > '~' || letter == '\'' || letter == '\\'
                  ? fmt::format("\\{:03o}", letter)
                  : std::string(1, static_cast<char>(letter));
    return word + "'";
  }
  std::string word = "'";
  for (const char letter : text)
    word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

std::string shellPath(const std::string &path) {
  return shellWord(path.starts_with('-') ? "./" + path : path);
}

std::string uriOf(std::string_view path) {
  constexpr std::string_view marks = "/._-~";
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : path)
    if (const auto byte = static_cast<unsigned char>(letter);
        std::isalnum(byte) || marks.find(letter) != std::string_view::npos)
      uri += letter;
    else
      uri += fmt::format("%{:02X}", byte);
  return uri;
}

std::string joined(const std::vector<std::string> &items,
                   std::string_view separator) {
  return fmt::format("{}", fmt::join(items, separator));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace invivo
