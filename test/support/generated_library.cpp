#include "test/support/generated_library.h"

#include "typesys/support/text.h"

#include <fmt/format.h>

#include <array>
#include <random>

namespace invivo::test {
namespace {

using Texts = std::vector<std::string>;

/// A declaration, and the host's initialiser for it.
struct Piece {
  std::string declaration;
  std::string value;
};

class Generator {
public:
  explicit Generator(unsigned seed) : random(seed) {}

  void addFunction(const std::string &name) {
    body.clear();
    constraints.clear();
    integers.clear();
    Texts declarations;
    Texts values;
    Texts fuzzed;
    // Enough to run out of registers of either kind.
    for (unsigned i = 0, count = 1 + below(11); i < count; ++i) {
      fuzzed.push_back(fmt::format("a{}", i));
      const Piece piece = parameter(fuzzed.back());
      declarations.push_back(piece.declaration);
      values.push_back(piece.value);
    }
    relateIntegers();
    const std::string head =
        fmt::format("{} {}({})", below(3) == 0 ? "Large" : "int", name,
                    joined(declarations));
    header += head + ";\n";
    result.library += fmt::format("{} {{\n{}  return {{}};\n}}\n", head, body);
    calls += fmt::format("  {}({});\n", name, joined(values));
    result.config += fmt::format(
        "[[point]]\nfunction = '{}'\nfuzz = ['{}']\nconstraints = [{}]\n", name,
        joined(fuzzed, "', '"), joined(constraints));
  }

  GeneratedLibrary finish() && {
    result.library =
        header + "bool isFrozen;\nvolatile int changes;\n" + result.library;
    result.host = header +
                  "extern bool isFrozen;\nint main(int count, char **) {\n"
                  "  isFrozen = count > 1;\n" +
                  calls + "}\n";
    return std::move(result);
  }

private:
  unsigned below(std::size_t count) { return random() % count; }
  template <class List> auto oneOf(const List &list) {
    return list.at(below(list.size()));
  }

  void constrain(const std::string &ours, const std::string &code) {
    constraints.push_back("'" + ours + "'");
    body += fmt::format("  assert({});\n", code);
  }

  void watch(const std::string &isAsCaptured) {
    body += fmt::format("  assert(!isFrozen || ({0}));\n  if (!({0}))\n"
                        "    changes = 1;\n",
                        isAsCaptured);
  }

  /// At least two values are left to it.
  void bound(const std::string &ours, const std::string &code, int value) {
    const std::array bounds = {
        fmt::format("<= {}", value + 1 + below(9)),
        fmt::format("< {}", value + 2), fmt::format(">= {}", value),
        fmt::format("> {}", value - 1), fmt::format("!= {}", value + 2)};
    for (unsigned count = below(3); count > 0; --count) {
      const std::string chosen = oneOf(bounds);
      constrain(fmt::format("{} {}", ours, chosen),
                fmt::format("{} {}", code, chosen));
    }
  }

  void relateIntegers() {
    if (integers.size() < 2)
      return;
    const auto &[first, firstValue] = integers.front();
    const auto &[last, lastValue] = integers.back();
    const char *comparison = firstValue <= lastValue ? "<=" : ">";
    constrain(fmt::format("{} {} {}", first, comparison, last),
              fmt::format("(__int128){} {} {}", first, comparison, last));
  }

  Piece number(const std::string &name, const std::string &path,
               bool isMember) {
    const std::string type = oneOf(
        std::array{"signed char", "unsigned char", "short", "unsigned short",
                   "int", "unsigned", "long", "unsigned long", "float",
                   "double", "float", "double", "bool", "Colour"});
    std::string declaration = type + " " + name;
    std::string value = type == "bool" ? "true" : "Green";
    if (type == "Colour") {
      body += fmt::format("  assert({0} == Red || {0} == Green);\n", path);
    } else if (type != "bool") {
      const bool isFloat = type == "float" || type == "double";
      const int captured = type.starts_with("unsigned")
                               ? 1 + static_cast<int>(below(20))
                               : static_cast<int>(below(40)) - 20;
      value = std::to_string(captured);
      if (!isFloat && isMember && below(3) == 0)
        declaration += fmt::format(" : {}", 6 + below(2));
      bound(path, path, captured);
      if (!isFloat)
        integers.emplace_back(path, captured);
    }
    watch(path + " == " + value);
    return {declaration, value};
  }

  /// Declares a new struct, whose members follow `prefix`.
  Piece record(const std::string &prefix, bool mayNest) {
    std::string members;
    Texts values;
    for (unsigned i = 0, count = 1 + below(4); i < count; ++i) {
      const std::string name = fmt::format("m{}", i);
      Piece member;
      if (const unsigned choice = below(8); choice == 0 && mayNest) {
        member = record(prefix + name + ".", false);
        member.declaration += " " + name;
      } else if (choice == 1) {
        member = {"short " + name + "[2]", "{3, 4}"};
        watch(fmt::format("{0}{1}[0] == 3 && {0}{1}[1] == 4", prefix, name));
      } else {
        member = number(name, prefix + name, true);
      }
      members += member.declaration + "; ";
      values.push_back(member.value);
    }
    const std::string type = fmt::format("Record{}", records++);
    header += fmt::format("struct {} {{ {}}};\n", type, members);
    return {type, fmt::format("{}{{{}}}", type, joined(values))};
  }

  Piece sequence(const std::string &name) {
    // Each is a literal of its own, as arguments that share one keep it.
    const std::string text = fmt::format("\"text {}\"", 100 + records++);
    const std::string length = "len(" + name + ")";
    const std::string size = name + "Size";
    Piece piece;
    std::string view =
        fmt::format("std::string_view({0}.data(), {0}.size())", name);
    if (const unsigned choice = below(4); choice == 0) {
      piece = {fmt::format("const char *{}, {} {}", name,
                           oneOf(std::array{"int", "short", "size_t"}), size),
               text + ", 8"};
      view = fmt::format("std::string_view({}, {})", name, size);
      constraints.push_back(fmt::format("'{} == {}'", length, size));
    } else if (choice == 1) {
      piece = {"const char *" + name, text};
      view = "std::string_view(" + name + ")";
      constraints.push_back("'string(" + name + ")'");
    } else {
      const std::string type =
          oneOf(std::array{"std::string", "std::string_view",
                           "std::vector<char>", "std::span<const char>"});
      piece = {fmt::format(fmt::runtime(below(2) ? "{} {}" : "const {} &{}"),
                           type, name),
               fmt::format("make<{}>({})", type, text)};
    }
    bound(length, view + ".size()", 8);
    watch(view + " == " + text);
    return piece;
  }

  Piece parameter(const std::string &name) {
    const unsigned choice = below(10);
    if (choice < 4)
      return number(name, name, false);
    if (choice < 6)
      return sequence(name);
    const bool isPointer = choice == 6;
    const auto [type, value] = record(name + (isPointer ? "->" : "."), true);
    if (isPointer)
      return {type + " *" + name, "new " + value};
    return choice == 7 ? Piece{type + " &" + name, "*new " + value}
                       : Piece{type + " " + name, value};
  }

  std::mt19937 random;
  GeneratedLibrary result;
  std::string header = R"(#include <cassert>
#include <span>
#include <string>
#include <vector>
enum Colour { Red = 2, Green = 70000 };
struct Large { long parts[5]; };
template <class T> T make(const char *text) { return T(text, text + 8); }
)";
  std::string calls;
  unsigned records = 0;
  /// Of the function being made.
  std::string body;
  Texts constraints;
  std::vector<std::pair<std::string, int>> integers;
};

} // namespace

GeneratedLibrary generateLibrary(unsigned seed, unsigned functions) {
  Generator generator(seed);
  for (unsigned i = 0; i < functions; ++i)
    generator.addFunction(fmt::format("function{}", i));
  return std::move(generator).finish();
}

} // namespace invivo::test
