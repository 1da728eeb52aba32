// What a file's bitcode defines and uses, in a form that two builds can be
// compared in. No hash depends on a source position or on how the compiler
// numbered what has no name.
#pragma once

#include "tools/engine/new_code/records.h"
#include "typesys/support/result.h"

#include <functional>
#include <optional>

namespace invivo::new_code {

using Names = std::set<std::string>;

struct Position {
  /// In Outline::files.
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

struct InitialValue {
  /// Less the zeros that end them.
  std::string bytes;
  /// By offset: the symbols whose addresses are added to the words there.
  std::map<std::uint64_t, std::string> addresses;
};

struct Symbol {
  enum class Kind : std::uint8_t {
    Function,
    Variable,
    Constant,
    /// A constant whose name means nothing, such as a string.
    Literal,
    Alias
  };
  Kind kind = Kind::Function;
  bool isDefined = false;
  bool isLocal = false;
  /// One of many equal copies, or a reference that may stay unresolved.
  bool isWeak = false;
  bool isThreadLocal = false;
  bool isAddressTaken = false;
  /// If so, other functions may have been inlined into it.
  bool isOptimised = false;
  /// A hash of a function's parameters and result, or of a variable's type.
  std::uint64_t shape = 0;
  /// A hash of its body or its initial value. For a guard, of the code that it
  /// guards.
  std::uint64_t content = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  /// Nothing for a constant, and where it cannot be told.
  std::optional<InitialValue> initial;
  /// A variable's name in the source, after its function's. For a lambda, that
  /// of the function that holds it.
  std::string sourceName;
  /// Its linkage name holds only its position among the others.
  bool isLambda = false;
  /// The symbols that it uses, literals aside, and the functions that it calls.
  Names uses;
  Names calls;
  /// The records that its type, or that of any of its variables, leads to.
  Names records;
  /// The records that a function's parameters lead to.
  Names parameterRecords;
  /// The function's own position, and then one for each instruction.
  std::vector<Position> positions;

  bool isData() const { return kind != Kind::Function && kind != Kind::Alias; }
};

struct Outline {
  struct File {
    std::string path;
    std::string checksum;
  };

  /// By linkage name.
  std::map<std::string, Symbol> symbols;
  Records records;
  /// The functions that run when the file is loaded, in order.
  std::vector<std::string> initialisers;
  std::vector<File> files;

  /// Null unless it is defined here.
  const Symbol *definition(const std::string &name) const {
    const auto found = symbols.find(name);
    return found != symbols.end() && found->second.isDefined ? &found->second
                                                             : nullptr;
  }
};

/// Of a static variable that is initialised when it is first reached.
inline bool isGuard(std::string_view linkageName) {
  return linkageName.starts_with("_ZGV");
}

/// `names`, with what they call in this file as far as `follows` says.
Names withCallees(const Outline &outline, Names names,
                  const std::function<bool(const std::string &)> &follows = {});

/// Both take compressed bitcode, and are safe on several threads.
Result<Outline> outlineOf(std::string_view bitcode);
/// Equal for two files that differ only in their debug info.
Result<std::string> fingerprintOf(std::string_view bitcode);

} // namespace invivo::new_code
