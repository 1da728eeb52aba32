// The words in an identifier.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace invivo {

using Words = std::initializer_list<std::string_view>;

/// Splits snake_case and camelCase into lower-case words, without digits.
std::vector<std::string> wordsOf(std::string_view name);

/// Whether a word is among `whole`, or ends with one of `endings`. Those are
/// for names that run together, and have to be the end of no other word.
bool hasWord(std::string_view name, Words whole, Words endings = {});

} // namespace invivo
