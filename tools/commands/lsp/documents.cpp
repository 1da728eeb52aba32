#include "tools/commands/lsp/documents.h"

#include "typesys/support/text.h"

#include <charconv>

namespace invivo::lsp {
namespace {

constexpr std::uint64_t largestSource = 64 << 20;

/// Of the character that starts with this byte of UTF-8.
std::size_t unitsOf(unsigned char byte) {
  return (byte & 0xc0) == 0x80 ? 0 : byte >= 0xf0 ? 2 : 1;
}

std::size_t countUnits(std::string_view text) {
  std::size_t units = 0;
  for (const char byte : text)
    units += unitsOf(byte);
  return units;
}

bool isOfWord(unsigned char byte) {
  return std::isalnum(byte) || byte == '_' || byte >= 0x80;
}

} // namespace

Path pathOf(const std::string &uri) {
  if (!uri.starts_with("file:"))
    return {};
  std::string path;
  for (std::size_t i = uri.find('/', uri.starts_with("file://") ? 7 : 0);
       i < uri.size(); ++i) {
    auto byte = static_cast<unsigned char>(uri[i]);
    if (byte == '%' && i + 2 < uri.size() &&
        std::from_chars(&uri[i + 1], &uri[i + 3], byte, 16).ptr == &uri[i + 3])
      i += 2;
    path += static_cast<char>(byte);
  }
  return path;
}

Text::Text(std::string_view content) : lines(1) {
  if (content.starts_with("\xef\xbb\xbf"))
    content.remove_prefix(3);
  char last = 0;
  for (const char letter : content) {
    if (letter != '\r' && letter != '\n')
      lines.back() += letter;
    else if (letter == '\r' || last != '\r')
      lines.emplace_back();
    last = letter;
  }
}

std::string_view Text::line(std::size_t number) const {
  return number < lines.size() ? lines[number] : std::string_view();
}

Json Text::rangeOf(std::size_t number, std::optional<std::size_t> byte) const {
  const std::string_view text = line(number);
  if (!byte || *byte >= text.size())
    byte = text.find_first_not_of(" \t");
  const auto at = [&](std::size_t end) {
    return Json{{"line", number},
                {"character", countUnits(text.substr(0, end))}};
  };
  return {{"start", at(*byte)}, {"end", at(text.size())}};
}

std::string_view Text::wordAt(const Json &position) const {
  const std::string_view text = line(position.at("line"));
  const std::size_t character = position.at("character");
  std::size_t first = 0;
  for (std::size_t units = 0; first < text.size() && units < character; ++first)
    units += unitsOf(text[first]);
  while (first < text.size() && unitsOf(text[first]) == 0)
    ++first;
  std::size_t last = first;
  while (last < text.size() && isOfWord(text[last]))
    ++last;
  while (first > 0 && isOfWord(text[first - 1]))
    --first;
  return text.substr(first, last - first);
}

std::size_t Text::findDefinition(std::string_view name,
                                 std::size_t number) const {
  if (line(number).find(name) != std::string_view::npos)
    return number;
  const auto defines = [&](std::string_view text) {
    const std::size_t at = text.find(std::string(name) + '(');
    return at != std::string_view::npos &&
           (at == 0 || !isOfWord(text[at - 1])) &&
           text.find_first_of(";(") == at + name.size() && !text.ends_with(';');
  };
  for (std::size_t distance = 1; distance < lines.size(); ++distance)
    for (const std::size_t other : {number + distance, number - distance})
      if (defines(line(other)))
        return other;
  return number;
}

std::size_t Text::endOfBody(std::size_t number) const {
  for (std::ptrdiff_t depth = 0; number < lines.size(); ++number) {
    const std::ptrdiff_t closed = std::ranges::count(lines[number], '}');
    depth += std::ranges::count(lines[number], '{') - closed;
    if (closed > 0 && depth <= 0)
      break;
  }
  return number;
}

void Documents::open(const std::string &uri, const std::string &content) {
  opened[resolve(pathOf(uri))] = {uri, Text(content)};
}

Path Documents::resolve(const Path &path) const {
  std::error_code ignored;
  return weakly_canonical(root / path, ignored);
}

std::string Documents::uriOf(const Path &path) const {
  const auto found = opened.find(resolve(path));
  return found != opened.end()
             ? found->second.uri
             : invivo::uriOf((root / path).lexically_normal().native());
}

Text Documents::textOf(const Path &path) const {
  const Path file = resolve(path);
  if (const auto found = opened.find(file); found != opened.end())
    return found->second.text;
  std::error_code ignored;
  return Text(is_regular_file(file, ignored)
                  ? readFile(file, largestSource).value_or("")
                  : "");
}

} // namespace invivo::lsp
