// What a driver has to know of a function, beyond its signature.
#pragma once

#include "typesys/types/signature.h"

#include <map>
#include <optional>

namespace invivo {

/// What a function and its callees may do with a parameter.
struct Effects {
  bool isUsed = false;
  /// These are of the memory that it points to.
  bool isRead = false;
  bool isWritten = false;
  bool isCleared = false;
  /// These are of the pointer itself.
  bool isStored = false;
  bool isFreed = false;
  bool isCheckedForNull = false;
  bool isCompared = false;
  /// The sizes of the structs that it is used as a pointer to; 0 for one that
  /// may go on beyond that.
  std::vector<std::uint64_t> views;
  /// What it is compared with.
  std::vector<std::int64_t> numbers;
  std::vector<std::string> texts;
};

struct Profile {
  Signature signature;
  /// One for each parameter.
  std::vector<Effects> effects;
  /// Of the function itself.
  const Type *type = nullptr;
  /// Its first register holds the address for its result.
  bool returnsInMemory = false;
  /// The constant that it returns after the most checks, if it returns any
  /// other too.
  std::optional<std::int64_t> success;
  /// It only returns.
  bool isEmpty = false;
  /// It or a callee refers to a global that can change.
  bool usesVariables = false;
  bool isInline = false;
  bool isHidden = false;
  /// It is no private or protected member.
  bool isAccessible = true;
};

/// A call of a function with variable arguments, whose last named one is a
/// constant, as in `set(object, KEY, 5)`.
struct KeyedCall {
  struct Extra {
    enum class Kind : std::uint8_t {
      Other,
      Int,
      Long,
      Double,
      /// A string literal.
      Text,
      /// The address of one number or pointer.
      Slot,
    };
    Kind kind = Kind::Other;
    /// Where it is a constant integer or null.
    std::optional<std::int64_t> number;
    std::string text;
  };

  std::int64_t key = 0;
  std::vector<Extra> extras;
};

struct FileUses {
  struct Reference {
    /// Linkage names. There is no user for an entry of a table.
    std::string user;
    std::string function;
    bool isCall = false;
    /// The user is public, and checks nothing: it has one block.
    bool isByWrapper = false;
  };
  struct Variable {
    std::string linkageName;
    std::string name;
    const Type *type = nullptr;
  };

  std::vector<Reference> references;
  /// Those that the file defines, less constants.
  std::vector<Variable> variables;
  /// By the linkage name of the callee.
  std::map<std::string, std::vector<KeyedCall>> keyedCalls;
};

} // namespace invivo
