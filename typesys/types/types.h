// Source types, as far as fuzzing needs them. Typedefs and qualifiers are
// folded into the type that they name.
#pragma once

#include "typesys/types/place.h"

#include <string>

namespace invivo {

struct Type {
  enum class Kind : std::uint8_t {
    Void,
    /// Not modelled; `limitation` says what it is.
    Opaque,
    Integer,
    /// Plain char and the wide ones: text, and never a length.
    Character,
    Bool,
    Enum,
    Float,
    Pointer,
    Reference,
    Array,
    Struct,
    /// The first member points at the elements, and any others are
    /// a count or an end, then a capacity or its end.
    String,
    Vector,
    /// string_view or span. `count` is the extent of a span that has it fixed.
    View,
  };

  struct Member {
    /// Empty for a base class or an anonymous struct.
    std::string name;
    const Type *type = nullptr;
    std::uint64_t bitOffset = 0;
    /// 0 unless it is a bit-field.
    unsigned bits = 0;
    bool isPublic = true;
    bool isBase = false;
    StringPart stringPart = StringPart::None;
  };

  struct Enumerator {
    std::string name;
    Wide value = 0;

    /// It only counts or bounds the others, and is no value to pass.
    bool isSentinel() const;
  };

  Kind kind = Kind::Void;
  /// As the source spells it.
  std::string name;
  /// Without typedefs and qualifiers.
  std::string bareName;
  std::string limitation;
  std::uint64_t size = 0;
  bool isSigned = false;
  bool isConst = false;
  bool isSize = false;
  /// A container with the layout of libc++, and not that of libstdc++.
  bool isOfLibcxx = false;
  const Type *element = nullptr;
  /// What a function returns.
  const Type *result = nullptr;
  std::uint64_t count = 0;
  std::vector<Member> members;
  std::vector<Enumerator> enumerators;
  /// The same in every file, whether that defines it or not: for a struct,
  /// union or function, and for a typedef of void or of a pointer to that.
  std::string tag;

  bool isNumber() const { return kind >= Kind::Integer && kind <= Kind::Float; }
  bool isContainer() const { return kind >= Kind::String; }
  bool isPointer() const { return kind == Kind::Pointer; }
  bool isByte() const {
    return size == 1 && (kind == Kind::Integer || kind == Kind::Character);
  }
  bool pointsToChar() const {
    return isPointer() && element->kind == Kind::Character &&
           element->size == 1;
  }
  bool pointsToVoid() const {
    return isPointer() && element->kind == Kind::Void;
  }
  bool mayPointToBytes() const {
    return pointsToVoid() || (isPointer() && element->isByte());
  }
  bool isFunction() const { return tag.ends_with(')'); }
  bool isVaList() const {
    // It decays to a pointer, and may be passed by another.
    return bareName.ends_with("__va_list_tag") ||
           (element && element->isVaList());
  }
  bool isStream() const {
    return isPointer() && element->bareName == "_IO_FILE";
  }

  /// What a pointer or a reference leads to, or else this.
  const Type &pointee() const {
    return isPointer() || kind == Kind::Reference ? *element : *this;
  }
  /// One of the C++ library's, or a class that derives from one.
  bool isInputStream() const;
  /// A pointer to a function, or a std::function.
  bool isCallback() const;

  /// Any bytes are a value of it.
  bool isPlain() const;
};

} // namespace invivo
