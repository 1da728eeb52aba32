// Finds a program's options. Whether it has a table for getopt or compares each
// argument itself, their names are among its strings or in its help. So each of
// those is tried, and kept if it fares otherwise than one that nobody has.
#include "tools/worker/observing/observe.h"
#include "typesys/inputs/command_line.h"

namespace invivo::worker {
namespace {

using Names = std::set<std::string>;

bool isOfName(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) || letter == '-' ||
         letter == '_';
}

bool isName(std::string_view word) {
  return !word.empty() && word.front() != '-' &&
         std::ranges::all_of(word, isOfName);
}

/// All that looks like an option, with the '=' that may follow it.
void addOptionsIn(std::string_view text, Names &options) {
  constexpr std::size_t longest = 48;
  for (std::size_t at = 0;
       (at = text.find('-', at)) != std::string_view::npos;) {
    const std::size_t end =
        std::find_if_not(text.begin() + at, text.end(), isOfName) -
        text.begin();
    const std::string_view word = text.substr(at, end - at);
    if ((at == 0 || !isOfName(text[at - 1])) && word.size() <= longest &&
        isName(word.substr(word.starts_with("--") ? 2 : 1)))
      options.emplace(text.substr(
          at, word.size() + (text.substr(end).starts_with('=') ? 1 : 0)));
    at = end;
  }
}

class OptionFinder {
public:
  OptionFinder(Trial &trial, const Field &field, const std::string &captured)
      : trial(trial), field(field), captured(captured) {}

  std::optional<Texts> run() && {
    const std::array unknown = {runWith({"-\x01"}), runWith({"-\x01\x02"}),
                                runWith({"--\x01\x02"})};
    const Behaviour help = runWith({"--help"});
    if (std::ranges::count(unknown, trial.unchanged) == std::ssize(unknown) &&
        help == trial.unchanged &&
        trial.run(field, captured, joinWords({"\x01"})) == trial.unchanged &&
        !hasDashedWords())
      return std::nullopt;
    for (const Behaviour &one : unknown)
      rejections.insert(one.flags);
    Names spelt;
    for (const Behaviour *one : {&unknown.front(), &unknown.back(), &help}) {
      addOptionsIn(one->writings.output, spelt);
      addOptionsIn(one->writings.errors, spelt);
    }
    const Names words = readWords(unknown.back());
    for (const std::string &word : words)
      if (word.starts_with('-'))
        addOptionsIn(word, spelt);
    for (const std::string &option : spelt)
      if (trial.isSpent())
        options.insert(option);
      else
        tryOption(option);
    unsigned letters = 0;
    for (char letter = '0'; letter <= 'z'; ++letter)
      letters += isName({&letter, 1}) && tryOption({'-', letter}) ? 1 : 0;
    // Where letters can be joined, nearly any word is some options.
    for (const std::string &word : words)
      if (isName(word) && !tryOption("--" + word) && letters < 2)
        tryOption("-" + word);
    Texts all(options.begin(), options.end());
    constexpr std::size_t mostValues = 256;
    for (const std::string &word : words)
      if (!word.starts_with('-') && all.size() < options.size() + mostValues)
        all.push_back(word);
    return all;
  }

private:
  Behaviour runWith(const Texts &words) {
    return trial.run(field, captured, joinWords(words) + captured);
  }

  bool hasDashedWords() const {
    return std::ranges::any_of(
        readWords(trial.unchanged), [](const std::string &word) {
          return word.starts_with('-') &&
                 isName(word.substr(word.starts_with("--") ? 2 : 1));
        });
  }

  /// Of the host's files, and of those that have a part in turning an option
  /// down.
  Names readWords(const Behaviour &rejection) const {
    const Session &session = trial.session;
    const bool hasEnded = rejection.flags != trial.unchanged.flags;
    Names words;
    std::size_t at = 0;
    for (std::size_t i = 0; i < session.files.size(); ++i) {
      bool isOfOptions = session.library.host.hasFile(
          session.image.sourceFiles[session.snapshot.files[i].source].path);
      for (const CompiledFile::FunctionLines &function : session.files[i].lines)
        for (const std::size_t end = at + function.blocks.size(); at < end;
             ++at)
          isOfOptions |=
              hasEnded && rejection.flags[at] > trial.unchanged.flags[at];
      for (const std::string &word : session.files[i].words)
        if (isOfOptions && std::ranges::all_of(word, [](char letter) {
              return letter > ' ' && letter <= '~';
            }))
          words.insert(word);
    }
    return words;
  }

  bool tryOption(const std::string &option) {
    const auto [entry, isNew] = tried.try_emplace(option);
    if (!isNew || trial.isSpent())
      return entry->second;
    const bool isJoined = option.ends_with('=');
    const Behaviour alone = runWith({isJoined ? option + '1' : option});
    // It would only use up the time, as one that follows a growing file does.
    if (trial.session.execution.hasRunOutOfTime())
      return false;
    // One that leaves the library as much to do has not taken the next word.
    const std::size_t lost = trial.countOnlyIn(trial.unchanged, alone);
    const bool isRejected = rejections.contains(alone.flags);
    if (!isJoined &&
        (lost > 0 || isRejected || alone.result != trial.unchanged.result)) {
      const Behaviour valued = runWith({option, "1"});
      if (!rejections.contains(valued.flags) &&
          (isRejected ? valued.result == trial.unchanged.result &&
                            alone.result != valued.result
                      : trial.countOnlyIn(trial.unchanged, valued) < lost ||
                            (valued.result == trial.unchanged.result &&
                             alone.result != valued.result))) {
        options.insert(option + ' ');
        return entry->second = true;
      }
    }
    if (!isRejected)
      options.insert(option);
    return entry->second = !isRejected;
  }

  Trial &trial;
  const Field &field;
  const std::string &captured;
  /// The flags of runs with an unknown option.
  Names rejections;
  std::map<std::string, bool> tried;
  Names options;
};

} // namespace

std::optional<Texts> findOptions(Trial &trial, const Field &field,
                                 const std::string &captured) {
  return OptionFinder(trial, field, captured).run();
}

} // namespace invivo::worker
