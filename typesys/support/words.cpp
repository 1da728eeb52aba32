#include "typesys/support/words.h"

#include <algorithm>
#include <cctype>

namespace invivo {

std::vector<std::string> wordsOf(std::string_view name) {
  std::vector<std::string> words(1);
  unsigned char previous = 0;
  for (const unsigned char letter : name) {
    const bool isLetter = std::isalpha(letter) || letter >= 0x80;
    if (!isLetter || (std::isupper(letter) && std::islower(previous)))
      words.emplace_back();
    if (isLetter)
      words.back() += static_cast<char>(std::tolower(letter));
    previous = letter;
  }
  std::erase(words, "");
  return words;
}

bool hasWord(std::string_view name, Words whole, Words endings) {
  return std::ranges::any_of(wordsOf(name), [&](const std::string &word) {
    return std::ranges::count(whole, word) > 0 ||
           std::ranges::any_of(
               endings, [&](auto ending) { return word.ends_with(ending); });
  });
}

} // namespace invivo
