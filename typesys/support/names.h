// What the name of a function or a type suggests. It is only asked where there
// is no evidence.
#pragma once

#include <string_view>

namespace invivo {

enum class Meaning : unsigned char {
  /// A function that ends an object's life.
  Destroys,
  /// One that may or may not, as others can share the object.
  DropsReference,
  /// One that leaves it fit for further use.
  Resets,
  /// One after which its object may be of no further use, in any of those ways.
  Ends,
  /// In such a name, a last word that leaves it meaning the whole object.
  Whole,
  Initialises,
  Allocates,
  /// A variable that holds the library's own `free`.
  Frees,
  /// One that says what has gone wrong.
  Reports,
  /// One that trusts its caller.
  Unchecked,
  /// A function, a scope or a header that is not for the library's users.
  Private,
  /// In a type's name, a word that only marks a pointer or a typedef.
  Decoration,
};

/// Goes by whole words, and by endings that no other word has.
bool suggests(std::string_view name, Meaning meaning);

} // namespace invivo
