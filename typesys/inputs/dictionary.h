// libFuzzer's and AFL's dictionary files.
#pragma once

#include "typesys/support/files.h"

#include <vector>

namespace invivo {

/// libFuzzer ignores longer words.
inline constexpr std::size_t longestDictionaryWord = 64;

/// An error names the line.
Result<std::vector<std::string>> readDictionary(const Path &path);

/// In the plainest form that libFuzzer reads.
std::string formatDictionary(const std::vector<std::string> &words);

} // namespace invivo
