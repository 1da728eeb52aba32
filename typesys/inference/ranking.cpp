#include "typesys/inference/ranking.h"

#include "typesys/support/words.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace invivo {

double Merits::score() const {
  // Data from outside outweighs any amount of code: a function that only
  // stores it, for later calls to read, has none.
  constexpr double ofOrigin = 12;
  return std::log2(1 + static_cast<double>(memoryOperations)) +
         (origin.empty() ? 0 : ofOrigin) + (isParser ? 8 : 0) +
         (takesData ? 2 : 0) + (role <= Role::Entry ? 8 : 0);
}

std::vector<std::string> Merits::describe() const {
  std::vector<std::string> sentences;
  // By Role.
  constexpr std::array roles = {
      "It was named for the capture.", "It is called from outside its library.",
      "It is exported, and called by its own library.",
      "It is an inner function, but no point further out takes data.",
      "It is exported."};
  sentences.emplace_back(
      roles.at(static_cast<std::size_t>(std::min(role, Role::Exported))));
  if (!origin.empty())
    sentences.push_back(fmt::format("Its data comes from {}.", origin));
  if (isParser)
    sentences.emplace_back("It takes bytes, and is named as a parser.");
  sentences.push_back(fmt::format(
      "It and its callees have {} memory operations.", memoryOperations));
  return sentences;
}

bool namesParser(std::string_view name) {
  return name.starts_with("d2i_") ||
         hasWord(name,
                 {"from", "lex", "scan", "feed", "eval", "import", "open",
                  "load", "loads", "read", "parse", "yyparse"},
                 {"parser", "decode", "decoder", "decompress", "uncompress",
                  "inflate", "deserialize", "deserialise", "unpack",
                  "unmarshal", "compile", "tokenize", "decrypt", "unescape"});
}

} // namespace invivo
