#include "typesys/inputs/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace invivo {
namespace {

using Arguments = std::vector<std::string>;

std::string markOf(std::size_t kept) { return fmt::format("@{}", kept + 1); }

/// Its position in the captured command; 0 for any other word.
std::uint32_t keptArgumentOf(const Field &field, const std::string &word) {
  for (std::size_t i = 0;
       word.starts_with('@') && i < field.keptArguments.size(); ++i)
    if (word == markOf(i))
      return field.keptArguments[i];
  return 0;
}

class CommandMutator {
public:
  CommandMutator(const Field &field, std::minstd_rand &random)
      : field(field), random(random),
        firstValue(std::ranges::partition_point(field.words,
                                                [](const std::string &word) {
                                                  return word.starts_with('-');
                                                }) -
                   field.words.begin()) {}

  /// An option that ends with a space or '=' is known to take a value.
  void addOption(Arguments &words) {
    std::string option = field.words[random() % firstValue];
    // A second one may mean more, as with -v. Further ones only fill the
    // corpus.
    const std::string name = option.substr(0, option.find_first_of(" ="));
    const auto isSame = [&](const std::string &word) {
      return word.substr(0, word.find('=')) == name;
    };
    if (std::ranges::count_if(words, isSame) > (random() % 8 == 0 ? 1 : 0))
      return;
    // Most programs take their options first.
    const auto at = words.begin() +
                    static_cast<std::ptrdiff_t>(
                        random() % 2 == 0 ? 0 : random() % (words.size() + 1));
    if (option.ends_with('=')) {
      words.insert(at, option + chooseValue());
    } else if (option.ends_with(' ') || random() % 8 == 0) {
      option.resize(option.size() - (option.ends_with(' ') ? 1 : 0));
      words.insert(at, {option, chooseValue()});
    } else {
      words.insert(at, option);
    }
  }

  std::string chooseValue() {
    constexpr auto numbers = std::to_array<const char *>(
        {"0", "1", "2", "3", "4", "8", "10", "16", "64", "100", "256", "1000",
         "65536", "-1", "1/2", "2x2", "1,2", "0.5"});
    const std::size_t count = field.words.size() - firstValue;
    return count == 0 || random() % 2 == 0
               ? numbers.at(random() % numbers.size())
               : field.words[firstValue + random() % count];
  }

  const Field &field;
  std::minstd_rand &random;
  /// Among the field's words, where the options come first.
  const std::size_t firstValue;
};

void changeLetters(std::string &word, std::size_t from,
                   ByteMutator mutateBytes) {
  constexpr std::size_t roomToGrow = 16;
  const std::size_t size = word.size() - from;
  word.resize(word.size() + roomToGrow);
  word.resize(from + mutateBytes(reinterpret_cast<std::uint8_t *>(&word[from]),
                                 size, size + roomToGrow));
  std::erase_if(word,
                [](char letter) { return letter == '\0' || letter == '\xff'; });
}

} // namespace

Arguments splitWords(std::string_view bytes) {
  Arguments words;
  while (!bytes.empty()) {
    const std::size_t size =
        words.emplace_back(bytes.substr(0, bytes.find('\0'))).size();
    bytes.remove_prefix(std::min(size + 1, bytes.size()));
  }
  return words;
}

std::string joinWords(const Arguments &words) {
  std::string bytes;
  for (const std::string &word : words)
    bytes += word + '\0';
  return bytes;
}

std::string encodeCommandLine(const Field &field, const Arguments &command) {
  Arguments words(command.begin() + 1, command.end());
  for (std::size_t i = 0; i < field.keptArguments.size(); ++i)
    words.at(field.keptArguments[i] - 1) = markOf(i);
  return joinWords(words);
}

Arguments decodeCommandLine(const Field &field, std::string_view bytes,
                            const Arguments &command) {
  Arguments words = {command.front()};
  for (const std::string &word : splitWords(bytes)) {
    const std::uint32_t kept = keptArgumentOf(field, word);
    words.push_back(kept != 0 && kept < command.size() ? command[kept] : word);
  }
  return words;
}

std::string mutateCommandLine(const Field &field, std::string_view bytes,
                              std::minstd_rand &random,
                              ByteMutator mutateBytes) {
  Arguments words = splitWords(bytes);
  CommandMutator mutator(field, random);
  std::vector<std::size_t> free;
  for (std::size_t i = 0; i < words.size(); ++i)
    if (keptArgumentOf(field, words[i]) == 0)
      free.push_back(i);
  if (mutator.firstValue > 0 && (free.empty() || random() % 2 == 0)) {
    mutator.addOption(words);
    return joinWords(words);
  }
  if (free.empty()) {
    words.insert(words.begin(), mutator.chooseValue());
    return joinWords(words);
  }
  const std::size_t index = free[random() % free.size()];
  std::string &word = words[index];
  // Past the name of an option, if it has its value with it.
  const std::size_t value = word.starts_with('-') ? word.find('=') + 1 : 0;
  const bool isOption = word.starts_with('-') && value == 0;
  const auto way = random() % 4;
  if (way == 0 || (isOption && way == 1)) {
    const bool takesNext = isOption && random() % 2 == 0 &&
                           std::ranges::count(free, index + 1) > 0;
    const auto first = words.begin() + static_cast<std::ptrdiff_t>(index);
    words.erase(first, first + (takesNext ? 2 : 1));
  } else if (way == 1) {
    word = word.substr(0, value) + mutator.chooseValue();
  } else {
    changeLetters(word, value, mutateBytes);
  }
  return joinWords(words);
}

} // namespace invivo
