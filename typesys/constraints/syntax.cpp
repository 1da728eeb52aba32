#include "typesys/constraints/syntax.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace invivo {
namespace {

using Measure = Term::Measure;

/// It also limits the nesting.
constexpr std::size_t longest = 1024;

class Parser {
public:
  explicit Parser(std::string_view text) : rest(text) {}

  Result<Constraint> constraint() {
    Constraint result;
    // By Constraint::Form, from String on.
    constexpr std::array forms = {"string", "output", "file", "stream",
                                  "flags"};
    for (std::size_t i = 0; i < forms.size(); ++i)
      if (takeCall(forms.at(i))) {
        result.form = static_cast<Constraint::Form>(i + 1);
        INVIVO_TRY(formArguments(result));
        return result;
      }
    result.left = INVIVO_TRY(term());
    result.comparison = INVIVO_TRY(comparison());
    result.right = INVIVO_TRY(term());
    if (result.left.measure == Measure::Constant &&
        result.right.measure == Measure::Constant)
      return fail("it names no argument");
    return result;
  }

  Result<Constraint> argumentName() {
    return Constraint{.left = {Measure::Value, false, INVIVO_TRY(reference())}};
  }

  Result<> expectEnd() {
    skipSpace();
    if (rest.empty())
      return {};
    if (rest.starts_with("&&") || rest.starts_with("and ") ||
        rest.starts_with(',') || rest.starts_with('<') || rest.starts_with('>'))
      return fail("give each comparison as a constraint of its own");
    return unexpected("the end");
  }

private:
  void skipSpace() {
    rest.remove_prefix(
        std::min(rest.size(), rest.find_first_not_of(" \t\r\n")));
  }

  bool take(std::string_view token) {
    skipSpace();
    if (!rest.starts_with(token))
      return false;
    rest.remove_prefix(token.size());
    return true;
  }

  bool takeCall(std::string_view name) {
    const std::string_view before = rest;
    if (word() == name && take("("))
      return true;
    rest = before;
    return false;
  }

  tl::unexpected<Error> unexpected(std::string_view wanted) const {
    if (rest.find_first_of("+-*/%|&") == 0)
      return fail("there is no arithmetic; compare one value with another");
    return fail("expected {} {}", wanted,
                rest.empty() ? "at the end" : fmt::format("at '{}'", rest));
  }

  Result<> expect(std::string_view token) {
    return take(token) ? Result<>() : unexpected(fmt::format("'{}'", token));
  }

  std::string_view word() {
    skipSpace();
    const std::string_view found(
        rest.begin(), std::ranges::find_if(rest, [](unsigned char letter) {
          return !std::isalnum(letter) && letter != '_' && letter != '$' &&
                 letter < 0x80;
        }));
    rest.remove_prefix(found.size());
    return found;
  }

  Result<> formArguments(Constraint &result) {
    if (result.form != Constraint::Form::Stream || !take("0"))
      result.left = INVIVO_TRY(argumentName()).left;
    if (result.form == Constraint::Form::Flags) {
      INVIVO_TRY(expect(","));
      result.right = INVIVO_TRY(number());
    }
    return expect(")");
  }

  Result<Comparison> comparison() {
    using enum Comparison;
    for (const auto &[token, meaning] : {std::pair{"==", Equal},
                                         {"!=", NotEqual},
                                         {"<=", AtMost},
                                         {">=", AtLeast},
                                         {"<", Less},
                                         {">", Greater}})
      if (take(token))
        return meaning;
    if (rest.find_first_of("+-*/%|&") == 0)
      return unexpected("");
    return fail("write file(PATH), stream(FILE_OR_DESCRIPTOR), string(POINTER) "
                "or output(POINTER), or compare with ==, !=, <, <=, > or >=, "
                "as in 'len(data) == size'");
  }

  Result<Term> number() {
    const bool isNegative = take("-");
    skipSpace();
    const bool isHex = take("0x") || take("0X");
    if (!isHex && rest.size() > 1 && rest[0] == '0' && std::isdigit(rest[1]))
      return fail("a leading 0 may mean octal; write decimal, or hex with 0x");
    std::uint64_t integer = 0;
    double real = 0;
    const auto whole =
        std::from_chars(rest.begin(), rest.end(), integer, isHex ? 16 : 10);
    const auto fraction = std::from_chars(rest.begin(), rest.end(), real);
    if (!isHex && fraction.ec == std::errc() && fraction.ptr > whole.ptr) {
      rest = {fraction.ptr, rest.end()};
      take("f");
      return Term{.real = isNegative ? -real : real};
    }
    if (whole.ec != std::errc())
      return unexpected("a number of at most 64 bits");
    rest = {whole.ptr, rest.end()};
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of("uUlL")));
    return Term{.integer = isNegative ? -Wide{integer} : Wide{integer}};
  }

  Result<Term> term() {
    if (takeCall("captured")) {
      Term inner = INVIVO_TRY(term());
      inner.isCaptured = true;
      INVIVO_TRY(expect(")"));
      return inner;
    }
    for (const auto &[name, measure] : {std::pair{"len", Measure::Length},
                                        {"size", Measure::Size},
                                        {"end", Measure::End}})
      if (takeCall(name)) {
        Term result{measure, false, INVIVO_TRY(reference())};
        INVIVO_TRY(expect(")"));
        return result;
      }
    skipSpace();
    if (rest.size() > 2 && rest[0] == '\'' && rest[2] == '\'') {
      const char letter = rest[1];
      rest.remove_prefix(3);
      return Term{.integer = letter};
    }
    if (rest.find_first_of("-0123456789") == 0)
      return number();
    Reference found = INVIVO_TRY(reference());
    if (take("("))
      return fail("there is no '{}()'; the functions are len, size, end and "
                  "captured, and the forms string, output, file, stream and "
                  "flags",
                  found.root);
    for (const char *name : {"true", "false", "NULL", "nullptr"})
      if (found.root == name && found.steps.empty())
        return Term{.integer = found.root == "true" ? 1 : 0};
    return Term{Measure::Value, false, std::move(found)};
  }

  Result<Reference> reference() {
    Reference result;
    if (take("*")) {
      result = INVIVO_TRY(reference());
      result.steps.emplace_back();
      return result;
    }
    if (take("(")) {
      result = INVIVO_TRY(reference());
      INVIVO_TRY(expect(")"));
    } else if (result.root = word(); result.root.empty()) {
      return unexpected("an argument's name, or its position as in '$1',");
    }
    for (;;) {
      if (take("->") || take(".")) {
        result.steps.push_back({std::string(word())});
        if (result.steps.back().member.empty())
          return unexpected("a field's name");
      } else if (take("[")) {
        constexpr Wide largestIndex = 1 << 20;
        const Term index = INVIVO_TRY(number());
        if (index.real || index.integer < 0 || index.integer > largestIndex)
          return fail("an index is a whole number from 0 to {}", largestIndex);
        result.steps.push_back({.index = index.integer});
        INVIVO_TRY(expect("]"));
      } else {
        return result;
      }
    }
  }

  std::string_view rest;
};

Result<Constraint> parse(const std::string &text, const std::string &origin,
                         Result<Constraint> (Parser::*start)()) {
  Parser parser(text);
  Result<Constraint> result =
      text.size() > longest
          ? fail("it is longer than the limit of {} characters", longest)
          : (parser.*start)();
  if (const Result<> end = parser.expectEnd(); result && !end)
    result = tl::unexpected(end.error());
  if (!result)
    return fail("{}: {}",
                Constraint{.text = text.substr(0, longest), .origin = origin}
                    .describe(),
                result.error().message);
  result->text = text;
  result->origin = origin;
  return result;
}

} // namespace

std::string Constraint::describe() const {
  return fmt::format("{}{}'{}'", origin, origin.empty() ? "" : ": ", text);
}

Result<Constraint> parseConstraint(const std::string &text,
                                   const std::string &origin) {
  return parse(text, origin, &Parser::constraint);
}

Result<Constraint> parseArgumentName(const std::string &text,
                                     const std::string &origin) {
  return parse(text, origin, &Parser::argumentName);
}

Comparison mirrored(Comparison comparison) {
  using enum Comparison;
  return std::array{Equal, NotEqual, Greater, AtLeast, Less, AtMost}.at(
      static_cast<std::size_t>(comparison));
}

bool compare(Wide left, Comparison comparison, Wide right) {
  return std::array{left == right, left != right,  (left < right),
                    left <= right, (left > right), left >= right}
      .at(static_cast<std::size_t>(comparison));
}

} // namespace invivo
