// AFLive's JSON. Its other keys mean nothing here, and are passed over.
#include "tools/model/formats/config_file.h"
#include "typesys/support/suggestions.h"

#include <sstream>

namespace invivo {
namespace {

using Right = AfliveConstraint::Right;

/// Added to each object, as the parser keeps no positions.
constexpr const char *lineKey = "\nline";
constexpr int deepest = 32;
constexpr std::size_t mostConstraints = 256;

class AfliveReader {
public:
  AfliveReader(const std::string &text, std::string name)
      : text(text), name(std::move(name)), stream(text) {}

  Result<Config> read() {
    const Json root = INVIVO_TRY(parse());
    const Json targets =
        root.is_object() ? root.value("targets", Json()) : Json();
    if (!targets.is_array())
      return fail("{}: 'targets' has to be a list of function names",
                  originOfName("targets"));
    for (const char *key : {"constraints", "skip"})
      if (root.contains(key) && !root[key].is_object())
        return fail("{}: '{}' has to be an object, with a list for each "
                    "function",
                    originOfName(key), key);
    Config config;
    std::set<std::string> seen;
    for (const Json &target : targets) {
      if (!target.is_string() || target.get_ref<const std::string &>().empty())
        return fail("{}: a target has to be a function's name, in quotes",
                    originOfName("targets"));
      if (const std::string function = target;
          !function.starts_with("__ignore") && seen.insert(function).second)
        config.push_back(INVIVO_TRY(readTarget(root, function)));
    }
    return config;
  }

private:
  std::size_t currentLine() {
    const auto offset = static_cast<std::size_t>(
        stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    for (; counted + 1 < offset; ++counted)
      line += text[counted] == '\n' ? 1 : 0;
    return line;
  }

  Result<Json> parse() {
    std::vector<std::set<std::string>> keys;
    std::vector<std::size_t> starts;
    const auto note = [&](int depth, Json::parse_event_t event, Json &parsed) {
      using Event = Json::parse_event_t;
      if (depth > deepest)
        throw std::range_error(
            fmt::format("it is nested more than {} deep", deepest));
      if (event == Event::object_start) {
        starts.push_back(currentLine());
        keys.emplace_back();
      } else if (event == Event::object_end) {
        parsed[lineKey] = starts.back();
        starts.pop_back();
        keys.pop_back();
      } else if (parsed.is_string()) {
        // A repeated key is only refused at the top level. Deeper down, the
        // last one counts.
        if (event == Event::key && !keys.back().insert(parsed).second &&
            depth == 1)
          throw std::range_error(parsed.dump() + " is there twice");
        linesOfNames.try_emplace(parsed, currentLine());
      }
      return true;
    };
    try {
      return Json::parse(stream, note, true, /*ignore_comments=*/true);
    } catch (const std::exception &problem) {
      const std::string_view what = problem.what();
      return fail(
          "{}:{}: malformed JSON: {}; correct it, as UTF-8 with straight "
          "quotes and no comma after a last item",
          name, currentLine(),
          what.substr(what.starts_with('[') ? what.find(' ') + 1 : 0, 300));
    }
  }

  std::string originOfName(const std::string &word) const {
    const auto found = linesOfNames.find(word);
    return fmt::format("{}:{}", name,
                       found == linesOfNames.end() ? 1 : found->second);
  }

  Result<Json> listOf(const Json &root, const char *key,
                      const std::string &target,
                      const std::string &function) const {
    Json list = Json::array();
    if (root.contains(key))
      list = root[key].value(target, root[key].value(function, list));
    if (!list.is_array() || list.size() > mostConstraints)
      return fail("{}: '{}' needs a list of at most {} entries for '{}'",
                  originOfName(key), key, mostConstraints, target);
    return list;
  }

  Result<PointConfig> readTarget(const Json &root,
                                 const std::string &target) const {
    // It may come after its module and one colon.
    const std::size_t colon = target.find(':');
    const bool hasModule = colon != target.find("::");
    PointConfig point{hasModule ? target.substr(colon + 1) : target,
                      originOfName(target)};
    AfliveRules rules{point.origin};
    for (const Json &position :
         INVIVO_TRY(listOf(root, "skip", target, point.function))) {
      if (!position.is_number_unsigned())
        return fail("{}: 'skip' of '{}' has to list positions, from 0",
                    originOfName("skip"), target);
      rules.skipped.insert(position.get<std::uint64_t>());
    }
    for (const Json &entry :
         INVIVO_TRY(listOf(root, "constraints", target, point.function)))
      rules.constraints.push_back(INVIVO_TRY(readConstraint(entry)));
    point.afllive = std::move(rules);
    if (root.value("exit_on_ret", Json()) == true)
      point.until = UntilKind::Return;
    return point;
  }

  Result<AfliveConstraint> readConstraint(const Json &entry) const {
    if (!entry.is_object())
      return fail("{}: a constraint has to be an object with 'lhs', 'rel' and "
                  "'rhs'",
                  originOfName("constraints"));
    AfliveConstraint constraint{
        .origin = fmt::format("{}:{}", name, entry[lineKey].get<std::size_t>()),
        .dereferences = entry.contains("deref"),
        .isSigned = entry.value("signed", Json()) == true};
    const std::vector<std::string> known = {"lhs",   "rel",     "rhs",
                                            "deref", "is_file", "signed"};
    for (const auto &[key, value] : entry.items())
      if (key != lineKey && std::ranges::count(known, key) == 0)
        return fail("{}: a constraint has no key '{}'; {}", constraint.origin,
                    key, offer(key, known));
    const Json left = entry.value("lhs", Json());
    const Json right = entry.value("rhs", Json());
    if (!left.is_number_unsigned())
      return fail("{}: 'lhs' has to be an argument's index, from 0",
                  constraint.origin);
    constraint.left = left;
    if (entry.contains("is_file") || right == "file") {
      constraint.kind = Right::File;
      return constraint;
    }
    const Json relation = entry.value("rel", Json());
    if (relation != "eq" && relation != "le" && relation != "ge")
      return fail(R"({}: 'rel' has to be "eq", "le" or "ge")",
                  constraint.origin);
    constraint.comparison = relation == "eq"   ? Comparison::Equal
                            : relation == "le" ? Comparison::AtMost
                                               : Comparison::AtLeast;
    const Json number =
        right.is_object() ? right.value("constant", Json()) : right;
    constraint.kind = right == "rec"      ? Right::Captured
                      : right.is_object() ? Right::Constant
                                          : Right::Argument;
    if (number.is_number_unsigned())
      constraint.right = number.get<std::uint64_t>();
    else if (number.is_number_integer() && right.is_object())
      constraint.right = number.get<std::int64_t>();
    else if (right != "rec")
      return fail(R"({}: 'rhs' has to be an argument's index, "rec" or )"
                  R"({{"constant": N}}, with a whole number of 64 bits)",
                  constraint.origin);
    return constraint;
  }

  const std::string &text;
  std::string name;
  std::istringstream stream;
  /// `line` is that of the byte at `counted`.
  std::size_t counted = 0;
  std::size_t line = 1;
  /// Where each key or string first occurs.
  std::map<std::string, std::size_t> linesOfNames;
};

} // namespace

Result<Config> parseAfliveConfig(const std::string &text,
                                 const std::string &name) {
  return AfliveReader(text, name).read();
}

} // namespace invivo
