#include "tools/model/options/option_table.h"

#include "typesys/support/text.h"

#include <sstream>

namespace invivo {

namespace {

using Kind = Option::Kind;

constexpr double mostShards = 100'000;

template <class T> void classify(Option &option) {
  if constexpr (JsonOptional<T> || std::same_as<T, Texts> ||
                std::same_as<T, Paths>) {
    option.isList = !JsonOptional<T>;
    classify<typename T::value_type>(option);
  } else {
    option.kind = std::same_as<T, bool>     ? Kind::Switch
                  : std::same_as<T, Count>  ? Kind::Whole
                  : std::same_as<T, double> ? Kind::Number
                  : std::same_as<T, Path>   ? Kind::Path
                                            : Kind::Text;
  }
}

template <class T, T Options::*Member>
Option declare(const char *name, OptionTraits traits) {
  Option option{std::move(traits), snakeCase(name)};
  classify<T>(option);
  option.read = [](const Json &json, Options &options, const std::string &key) {
    readJson(json, options.*Member, key);
  };
  return option;
}

bool isInRange(const Option &option, double number) {
  return number >= option.range.first && number <= option.range.second;
}

Result<Json> parseNumber(const Option &option, const std::string &text) {
  char *end = nullptr;
  // Unlike a double, it holds every 64-bit integer.
  const long double number = std::strtold(text.c_str(), &end);
  if (text.empty() || *end != 0 ||
      !isInRange(option, static_cast<double>(number)) ||
      (option.kind == Kind::Whole && number != static_cast<Count>(number)))
    return fail("'{}' is not a plain number from {} to {}", text,
                option.range.first, option.range.second);
  return option.kind == Kind::Whole ? Json(static_cast<Count>(number))
                                    : Json(static_cast<double>(number));
}

Result<> setShard(Json &given, const Option &option, const std::string &text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const auto index = parseNumber(option, text.substr(0, slash));
  const auto count =
      parseNumber(option, text.substr(std::min(slash + 1, text.size())));
  if (!index || !count || *index > *count)
    return fail("'{}' is not I/N, with I from 1 to N and N at most {}; the "
                "first of four shards is 1/4",
                text, mostShards);
  given.update({{"shard", *index}, {"shards", *count}});
  return {};
}

Result<Json> parseValue(const Option &option, const std::string &text) {
  const Texts words = option.kind == Kind::Switch && option.words.empty()
                          ? Texts{"false", "true"}
                          : option.words;
  if (!words.empty() && std::ranges::count(words, text) == 0)
    return fail("'{}' is not one of: {}", text, joined(words));
  if (option.refusesEmpty && text.empty())
    return fail("the {} is empty", option.kind == Kind::Path ? "path"
                                   : option.isList           ? "pattern"
                                                             : "command");
  if (option.kind == Kind::Switch)
    return Json((text == words[1]) !=
                option.flags.front().name.starts_with("--no-"));
  return option.kind < Kind::Text ? parseNumber(option, text) : Json(text);
}

void readOption(const Option &option, const Json &value, Options &options) {
  option.read(value, options, option.key);
  if (value.is_number() && !isInRange(option, value))
    throw std::invalid_argument(fmt::format(
        "'{}' is {}; give a number from {} to {}", option.key,
        value.get<double>(), option.range.first, option.range.second));
  // A null character would silently cut a path short.
  for (const Json &item : value)
    requireOf(option.key + (value.is_array() ? "[]" : ""),
              option.key == "data" || !item.is_string() ||
                  item.get<std::string>().find('\0') == std::string::npos,
              "free of null characters");
}

} // namespace

const std::vector<Option> &allOptions() {
  static const std::vector<Option> all = [] {
    using namespace command;
    constexpr bool required = true;
    return std::vector<Option>{
#define INVIVO_OPTION(Type, name, byDefault, ...)                              \
  declare<Type, &Options::name>(#name, {__VA_ARGS__}),
#include "tools/model/options/options.def"
    };
  }();
  return all;
}

const Flag *Option::flagOf(unsigned commands) const {
  const auto found = std::ranges::find_if(
      flags, [&](const Flag &flag) { return (flag.commands & commands) != 0; });
  return found == flags.end() ? nullptr : &*found;
}

std::string Option::configName() const {
  const std::string &name = flags.front().name;
  return isConfigurable && name.starts_with("--") ? name.substr(2) : "";
}

Result<> Option::set(Json &given, const std::string &text) const {
  if (key == "shard")
    return setShard(given, *this, text);
  if (!isList) {
    given[key] = INVIVO_TRY(parseValue(*this, text));
  } else if (splitsAtCommas) {
    std::istringstream items(text);
    for (std::string item; std::getline(items, item, ',');)
      given[key].push_back(item);
  } else {
    given[key].push_back(INVIVO_TRY(parseValue(*this, text)));
  }
  return {};
}

void addOptions(Command command, const Json &more, Json &given) {
  for (const Option &option : allOptions()) {
    if (!option.flagOf(command) || !more.contains(option.key))
      continue;
    if (Json &own = given[option.key]; own.is_null())
      own = more[option.key];
    else if (option.isList)
      for (const Json &item : more[option.key])
        if (std::find(own.begin(), own.end(), item) == own.end())
          own.push_back(item);
  }
}

Result<Options> readOptions(Command command, const Json &given) try {
  if (!given.is_object())
    return fail("the options must be an object");
  Options options;
  Texts keys;
  for (const Option &option : allOptions()) {
    if (!option.flagOf(command))
      continue;
    keys.push_back(option.key);
    if (given.contains(option.key) && !given[option.key].is_null())
      readOption(option, given[option.key], options);
  }
  if (command == command::JitFuzz)
    keys.emplace_back("capture");
  for (const auto &item : given.items())
    if (std::ranges::count(keys, item.key()) == 0)
      return fail("there is no option '{}'; choose from: {}", item.key(),
                  joined(keys));
  if (options.shard > options.shards)
    return fail("'shard' is {}; give a number from 1 to {}", options.shard,
                options.shards);
  if (const Json capture = given.value("capture", Json()); !capture.is_null()) {
    requireOf("capture", capture.is_object(), "an object");
    options.capture = std::make_shared<Options>(
        INVIVO_TRY(readOptions(command::Capture, capture)));
  }
  return options;
} catch (const std::invalid_argument &problem) {
  return fail("{}", problem.what());
}

} // namespace invivo
