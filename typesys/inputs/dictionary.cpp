#include "typesys/inputs/dictionary.h"

#include "typesys/support/address.h"
#include "typesys/support/text_file.h"

#include <llvm/ADT/StringExtras.h>

namespace invivo {
namespace {

using llvm::StringRef;

constexpr std::uint64_t maxDictionarySize = 64 * megabyte;

/// Whether the quote that starts `rest` ends one word, and the next quote opens
/// another. libFuzzer takes any other bare quote for part of the word.
bool isBetweenWords(StringRef rest) {
  const StringRef gap = rest.drop_front().split('"').first;
  return gap.ltrim(" \t,;").empty() || llvm::isSpace(gap.front()) ||
         gap.ends_with("=");
}

Result<std::string> parseEntry(StringRef line) {
  const std::size_t open = line.find('"');
  if (open == StringRef::npos)
    return fail(R"(there is no quoted word; write "word" or name="word", with )"
                "straight quotes");
  if (open + 1 == line.size() || line.back() != '"')
    return fail("the line does not end with a closing quote; put one word on "
                "each line, and comments on lines of their own");
  StringRef rest = line.slice(open + 1, line.size() - 1);
  if (rest.empty())
    return fail("the word is empty; remove the line");
  std::string word;
  while (!rest.empty()) {
    std::uint8_t byte = rest.front();
    std::size_t length = 1;
    if (byte == '"' && rest.drop_front().contains('"') && isBetweenWords(rest))
      return fail(R"(there are two quoted words; put each on a line of its )"
                  R"(own, or write a quote within a word as \")");
    if (rest.starts_with(R"(\\)") || rest.starts_with(R"(\")")) {
      byte = rest[1];
      length = 2;
    } else if (rest.starts_with("\\")) {
      if (rest.size() < 4 || rest[1] != 'x' ||
          !llvm::tryGetHexFromNibbles(rest[2], rest[3], byte))
        return fail(R"('{}' is not an escape; write \\, \" or \x with two hex )"
                    "digits",
                    rest.take_front(rest.starts_with("\\x") ? 4 : 2).str());
      length = 4;
    }
    word += static_cast<char>(byte);
    rest = rest.drop_front(length);
  }
  return word;
}

} // namespace

Result<std::vector<std::string>> readDictionary(const Path &path) {
  const std::string text = INVIVO_TRY(readText(path, maxDictionarySize));
  StringRef rest = text;
  std::vector<std::string> words;
  for (unsigned number = 1; !rest.empty(); ++number) {
    const StringRef line = rest.take_front(rest.find_first_of("\r\n"));
    rest = rest.drop_front(line.size());
    if (!rest.consume_front("\r\n"))
      rest = rest.substr(1);
    if (line.trim().empty() || line.trim().starts_with("#"))
      continue;
    auto word = parseEntry(line.trim());
    if (!word)
      return fail("{}:{}: malformed dictionary: {}", path.string(), number,
                  word.error().message);
    words.push_back(std::move(*word));
  }
  return words;
}

std::string formatDictionary(const std::vector<std::string> &words) {
  // libFuzzer refuses an empty file.
  std::string text = "#\n";
  for (const std::string &word : words) {
    text += '"';
    for (const unsigned char byte : word)
      text += fmt::format("\\x{:02x}", byte);
    text += "\"\n";
  }
  return text;
}

} // namespace invivo
