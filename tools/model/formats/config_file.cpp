#include "tools/model/formats/config_file.h"

#include "typesys/support/suggestions.h"
#include "typesys/support/text_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

namespace invivo {
namespace {

constexpr std::int64_t configVersion = 1;
constexpr std::uint64_t largestFile = 4 * megabyte;
/// It also limits how deep dotted keys nest.
constexpr std::size_t longestLine = 8192;
constexpr std::size_t mostRules = 256;

class TomlReader {
public:
  explicit TomlReader(std::string name) : name(std::move(name)) {}

  Result<ConfigFile> read(const toml::table &root) const {
    ConfigFile config;
    for (const auto &[key, value] : root) {
      if (key == "version" &&
          value.value_exact<std::int64_t>() != configVersion)
        return fail("{}: this invivo reads version {}; upgrade it, or remove "
                    "the line",
                    originOf(value), configVersion);
      if (key == "version")
        continue;
      if (key != "point" && key != "accept") {
        INVIVO_TRY(readOption(key, value, config.options));
        continue;
      }
      for (const toml::node *entry : itemsOf(value))
        if (key == "accept")
          config.accepted.insert(INVIVO_TRY(readAcceptance(*entry)));
        else
          config.points.push_back(INVIVO_TRY(readPoint(*entry, config.points)));
    }
    return config;
  }

private:
  template <class Part> std::string originOf(const Part &part) const {
    return fmt::format("{}:{}", name, part.source().begin.line);
  }

  /// A single value counts as a list of one.
  static std::vector<const toml::node *> itemsOf(const toml::node &value) {
    if (!value.is_array())
      return {&value};
    std::vector<const toml::node *> items;
    for (const toml::node &item : *value.as_array())
      items.push_back(&item);
    return items;
  }

  Result<std::string> readString(const toml::key &key,
                                 const toml::node &value) const {
    std::string text = value.value_or("");
    text.erase(0, text.find_first_not_of(" \t"));
    text.erase(text.find_last_not_of(" \t") + 1);
    if (text.empty())
      return fail("{}: '{}' needs text in quotes here", originOf(value),
                  key.str());
    return text;
  }

  static const Option *findOption(const toml::key &key) {
    const auto found =
        std::ranges::find(allOptions(), key.str(), &Option::configName);
    return key.empty() || found == allOptions().end() ? nullptr : &*found;
  }

  Result<> readOption(const toml::key &key, const toml::node &value,
                      Json &options) const {
    const Option *option = findOption(key);
    if (!option) {
      for (const Option &other : allOptions())
        if (other.flags.front().name.ends_with(fmt::format("--{}", key.str())))
          return fail(
              "{}: '{}' cannot be set here; give --{} on the command line{}",
              originOf(key), key.str(), key.str(),
              key == "until" || key == "constraint"
                  ? ", or set it in a [[point]]"
                  : "");
      Texts names;
      std::ranges::transform(allOptions(), std::back_inserter(names),
                             &Option::configName);
      const std::string suggestion = suggest(std::string(key), names);
      return fail("{}: unknown key '{}'; {}", originOf(key), key.str(),
                  suggestion.empty() ? "start each point with [[point]], and "
                                       "each accepted finding with [[accept]]"
                                     : suggestion);
    }
    if (value.is_array() && !option->isList)
      return fail("{}: '{}' takes one value, and not a list", originOf(value),
                  key.str());
    for (const toml::node *item : itemsOf(value)) {
      std::ostringstream typed;
      if (option->kind < Option::Kind::Text && !item->is_string())
        typed << toml::node_view(item);
      else
        typed << INVIVO_TRY(readString(key, *item));
      const std::string text =
          option->kind == Option::Kind::Path
              ? (Path(name).parent_path() / typed.str()).string()
              : typed.str();
      if (const Result<> set = option->set(options, text); !set)
        return fail("{}: '{}': {}", originOf(*item), key.str(),
                    set.error().message);
    }
    return {};
  }

  /// In TOML, an option written below a table's heading belongs to that table,
  /// which is an easy mistake.
  static std::string remedyFor(const toml::key &key, const Texts &keys) {
    return findOption(key) ? "move it above the first [[point]] or [[accept]]"
                           : offer(std::string(key), keys);
  }

  Result<std::vector<Rule>> readRules(const toml::key &key,
                                      const toml::node &value) const {
    std::vector<Rule> rules;
    for (const toml::node *item : itemsOf(value)) {
      const auto parse = key == "fuzz" ? parseArgumentName : parseConstraint;
      rules.push_back({INVIVO_TRY(
          parse(INVIVO_TRY(readString(key, *item)), originOf(*item)))});
      if ((key == "when" || key == "valid") &&
          rules.back().form != Constraint::Form::Compare)
        return fail("{}: '{}' takes only comparisons; move this to "
                    "'constraints'",
                    rules.back().describe(), key.str());
      if (rules.size() > mostRules)
        return fail("{}: '{}' has more than the limit of {} entries; drop some",
                    originOf(key), key.str(), mostRules);
    }
    if (rules.empty() && key == "fuzz")
      return fail("{}: 'fuzz' is empty; list arguments, or remove the key to "
                  "have them inferred",
                  originOf(key));
    return rules;
  }

  Result<UntilKind> readUntil(const toml::key &key,
                              const toml::node &value) const {
    const Texts words = jsonNames(UntilKind());
    const std::string word = INVIVO_TRY(readString(key, value));
    const auto found = std::ranges::find(words, word);
    if (found == words.end())
      return fail("{}: 'until' cannot be '{}'; {}", originOf(value), word,
                  offer(word, words));
    return static_cast<UntilKind>(found - words.begin());
  }

  Result<PointConfig> readPoint(const toml::node &entry,
                                const Config &earlier) const {
    if (!entry.is_table())
      return fail("{}: write [[point]], and below it function = \"NAME\"",
                  originOf(entry));
    PointConfig point;
    const std::map<std::string_view, std::vector<Rule> *> lists = {
        {"fuzz", &point.rules.fuzz},
        {"constraints", &point.rules.constraints},
        {"when", &point.rules.when},
        {"valid", &point.valid}};
    for (const auto &[key, value] : *entry.as_table()) {
      if (key == "function") {
        point.function = INVIVO_TRY(readString(key, value));
        point.origin = originOf(value);
      } else if (key == "until") {
        point.until = INVIVO_TRY(readUntil(key, value));
      } else if (lists.contains(key)) {
        *lists.at(key) = INVIVO_TRY(readRules(key, value));
      } else {
        return fail("{}: a point has no key '{}'; {}", originOf(key), key.str(),
                    remedyFor(key, {"function", "fuzz", "constraints", "until",
                                    "when", "valid"}));
      }
    }
    if (point.function.empty())
      return fail("{}: this point names no function; add function = \"NAME\"",
                  originOf(entry));
    if (const auto twin =
            std::ranges::find(earlier, point.function, &PointConfig::function);
        twin != earlier.end())
      return fail("{}: '{}' is already a point, at {}; merge the two",
                  point.origin, point.function, twin->origin);
    return point;
  }

  Result<std::pair<std::string, std::string>>
  readAcceptance(const toml::node &entry) const {
    if (!entry.is_table())
      return fail(
          "{}: write [[accept]], and below it id = \"ID\" and reason = \"WHY\"",
          originOf(entry));
    std::string id;
    std::string reason;
    for (const auto &[key, value] : *entry.as_table()) {
      if (key != "id" && key != "reason")
        return fail("{}: an accepted finding has no key '{}'; {}",
                    originOf(key), key.str(), remedyFor(key, {"id", "reason"}));
      (key == "id" ? id : reason) = INVIVO_TRY(readString(key, value));
    }
    std::ranges::transform(id, id.begin(), [](unsigned char letter) {
      return std::tolower(letter);
    });
    if (id.size() != 8 ||
        id.find_first_not_of("0123456789abcdef") != std::string::npos)
      return fail(
          "{}: this needs an id of 8 hexadecimal digits, as a finding's "
          "folder is named",
          originOf(entry));
    if (reason.empty())
      return fail("{}: say why {} is accepted; add reason = \"WHY\"",
                  originOf(entry), id);
    return std::pair(id, reason);
  }

  std::string name;
};

Result<ConfigFile> parseToml(const std::string &text, const std::string &name) {
  std::istringstream lines(text);
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number)
    if (line.size() > longestLine)
      return fail("{}:{}: the line is longer than the limit of {} bytes; split "
                  "it",
                  name, number, longestLine);
  try {
    return TomlReader(name).read(toml::parse(text));
  } catch (const toml::parse_error &problem) {
    return fail("{}:{}: malformed TOML: {}; write it as UTF-8, with plain "
                "spaces and straight quotes, as 'invivo points' does",
                name, problem.source().begin.line, problem.description());
  }
}

} // namespace

Result<ConfigFile> readConfig(const Path &path) {
  const std::string text = INVIVO_TRY(readText(path, largestFile));
  // A TOML file cannot start with '{' or '/'.
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  const bool isJson =
      start != std::string::npos && (text[start] == '{' || text[start] == '/');
  ConfigFile config =
      isJson ? ConfigFile{INVIVO_TRY(parseAfliveConfig(text, path))}
             : INVIVO_TRY(parseToml(text, path));
  if (config.points.empty() && config.accepted.empty() &&
      config.options.empty())
    return fail("{}:1: it names no point; add one, or leave out --config",
                path.string());
  return config;
}

} // namespace invivo
