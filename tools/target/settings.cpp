#include "tools/target/settings.h"

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <random>

namespace invivo::target {
namespace {

using llvm::StringRef;

/// By name. The last counts.
class Numbers {
public:
  void add(StringRef setting) {
    const auto [name, text] = setting.split('=');
    std::int64_t number = text == "true" || text == "yes" ? 1 : 0;
    text.getAsInteger(10, number);
    all[name.str()] = number;
  }

  std::int64_t get(const std::string &name, std::int64_t usual = 0) const {
    return all.contains(name) ? all.at(name) : usual;
  }

private:
  std::map<std::string, std::int64_t> all;
};

} // namespace

Settings Settings::read(const std::vector<std::string> &commandLine) {
  Numbers flags;
  for (StringRef word : commandLine)
    if (flags.get("ignore_remaining_args") == 0 && word.consume_front("-"))
      flags.add(word);
  Numbers sanitizer;
  llvm::SmallVector<StringRef> entries;
  llvm::SplitString(std::getenv("ASAN_OPTIONS"), entries, ":, \t\n");
  for (const StringRef entry : entries)
    sanitizer.add(entry);

  // The defaults are libFuzzer's, and to it 0 means no limit.
  constexpr double years = 1e8;
  const std::int64_t seconds = flags.get("timeout", 1200);
  const std::int64_t megabytes = flags.get("malloc_limit_mb") > 0
                                     ? flags.get("malloc_limit_mb")
                                     : flags.get("rss_limit_mb", 2048);
  return {.limits = {seconds > 0 ? static_cast<double>(seconds) : years,
                     megabytes > 0 ? std::min<std::uint64_t>(megabytes,
                                                             Limits::mostMemory)
                                   : Limits::mostMemory},
          .seed = flags.get("seed") != 0
                      ? static_cast<std::uint32_t>(flags.get("seed"))
                      : std::random_device()(),
          .findsLeaks = flags.get("detect_leaks", 1) != 0 &&
                        sanitizer.get("detect_leaks", 1) != 0,
          .isReducing = flags.get("minimize_crash_internal_step") != 0,
          .exitStatus = static_cast<int>(sanitizer.get("exitcode", 1)),
          .aborts = sanitizer.get("abort_on_error") != 0,
          .wantsToken = sanitizer.get("dedup_token_length") != 0};
}

} // namespace invivo::target
