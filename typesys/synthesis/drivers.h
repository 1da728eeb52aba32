// What it takes to call functions that the host never called: a driver for
// each, and the ways to the live objects of one snapshot. It is part of a plan.
#pragma once

#include "typesys/types/place.h"
#include "typesys/types/point_id.h"

#include <optional>
#include <set>
#include <string>

namespace invivo {

namespace synthesis {

/// For any index.
inline constexpr std::uint32_t none = UINT32_MAX;

/// In place of a function's name.
inline constexpr const char *automatic = "auto";
/// The `localFile` of the points that only name a corpus of sequences.
inline constexpr const char *synthesizedMark = "<synthesized>";
inline constexpr const char *inventedMark = "<invented>";

inline constexpr std::size_t mostArguments = 32;
inline constexpr std::uint64_t mostStackBytes = 512;
inline constexpr std::uint64_t largestBlock = megabyte;
/// For a block whose size nothing gives.
inline constexpr std::uint64_t assumedSize = 4096;

/// Also a type of function, and `void` for what callbacks are handed.
struct ObjectType {
  /// A field that leads to another object.
  struct Link {
    enum class Kind : std::uint8_t { Pointer, PointerArray, Part, Base };
    Kind kind = Kind::Pointer;
    std::string name;
    std::uint64_t offset = 0;
    std::uint32_t type = 0;
  };

  std::string name;
  /// The least that an object has; 0 where no file defines it.
  std::uint64_t size = 0;
  /// What an object of exactly this class starts with, or 0.
  Address virtualTable = 0;
  std::vector<Link> links;
};

/// An object or a function that the snapshot has.
struct Root {
  enum class Kind : std::uint8_t { Argument, Result, Global, Function };
  /// Against the captured call, which may make or end it.
  enum class Time : std::uint8_t { Always, Before, After };

  Kind kind = Kind::Argument;
  std::string name;
  std::uint32_t type = 0;
  /// Not for the result.
  Address address = 0;
  /// That address holds a pointer to it.
  bool isIndirect = false;
  Time time = Time::Always;
};

/// What a call does with an object. With any but the first, it is never used
/// again.
enum class Fate : std::uint8_t {
  Stays,
  /// Its address is stored, or the function is named for ending it.
  Kept,
  /// For these two, nothing else may hold it, unless it is released as a part
  /// of the first object.
  TakenOver,
  Released,
};

/// The name of a last argument that is no parameter, but the room for a
/// returned struct.
inline constexpr const char *returnedName = "$result";

struct Argument {
  enum class Kind : std::uint8_t {
    Object,
    /// Memory that is filled as it is read.
    Invented,
    /// Zeroed memory. With a type, the call makes an object of it.
    Storage,
    Number,
    /// These two are set to match the argument `measured`.
    Length,
    End,
    Output,
    /// From here to Descriptor, the input gives content.
    Buffer,
    String,
    /// An array of strings, ended by null pointers.
    Strings,
    /// A struct that is passed by value.
    Record,
    File,
    Stream,
    Descriptor,
    Callback,
    /// A `void *` that the function only passes on.
    Context,
  };
  /// What the parameter is, where it is not the value itself.
  enum class Holder : std::uint8_t {
    None,
    Pointer,
    /// libstdc++'s, by address.
    String,
    Vector,
    /// By value, in two words.
    StringView,
    Span,
  };

  Kind kind = Kind::Number;
  Holder holder = Holder::None;
  std::string name;
  /// As the source spells it.
  std::string typeName;
  Location location;
  Location secondHalf;
  std::uint32_t type = none;
  Fate fate = Fate::Stays;
  /// The least bytes of its block; or for a callback, those of the number that
  /// it returns.
  std::uint64_t size = 0;
  /// For an object that the code casts to one larger struct: the size of that.
  std::uint64_t castSize = 0;
  std::uint64_t elementSize = 1;
  std::uint32_t measured = none;
  NumberFormat format;
  /// What the code compares it with. With names, its only values.
  std::vector<std::int64_t> values;
  std::vector<std::string> valueNames;
  bool mayBeNull = false;
  /// Its size is assumed; or for a context, that only callbacks will use it; or
  /// for an object's storage, that it may start out as zeros.
  bool isGuess = false;
  /// A number that other functions, which take it with the same kind of object,
  /// turn down when it is out of range.
  bool isCheckedBySiblings = false;

  /// These only guide mutation, and are not stored. Beyond the bound, if there
  /// is one, the trial has seen a number crash or take long.
  std::vector<std::string> texts;
  std::optional<std::uint64_t> usualMost;
  /// Nor is this. Where a program fills a struct in, the real one's pointers.
  std::vector<std::uint64_t> pointerOffsets;

  bool hasContent() const {
    return kind >= Kind::Buffer && kind <= Kind::Descriptor;
  }
  bool isInvented() const {
    return kind == Kind::Invented || kind == Kind::Record;
  }
  bool hasBytes() const { return hasContent() || isInvented(); }
  /// Turns the argument into invented memory, where no real object can be had.
  void invent() {
    kind = Kind::Invented;
    type = none;
    fate = Fate::Stays;
  }
  /// Within the limits on blocks and on the stack.
  bool isInRange() const;
  /// Whether an input has a say in it.
  bool isChosen() const {
    return kind != Kind::Length && kind != Kind::End &&
           (kind != Kind::Storage || mayBeNull);
  }
};

/// Who calls a function. The library may check first what it relies on.
enum class Usage : std::uint8_t {
  /// The host, or nobody; or the user has named it.
  Outer,
  /// One or two functions of its own file.
  Shared,
  Inner,
};

/// 32-bit FNV-1a.
std::uint32_t stableHash(std::string_view bytes);

/// Something that a real call has done, as precedents.h hashes it.
using Precedent = std::uint32_t;

struct Driver {
  PointId id;
  /// The name that users see.
  std::string function;
  /// Among the snapshot's files.
  std::uint32_t file = 0;
  std::vector<Argument> arguments;
  /// For a function with variable arguments: the position of the last named
  /// one, which only takes the keys that go with the types of those after it.
  std::uint32_t keyPosition = none;
  /// Where it returns an object, with the type as the source spells it.
  std::uint32_t resultType = none;
  std::string resultName;
  /// Where it returns a status: the bits of that, and the one value for success
  /// if the code shows it. Otherwise negative values are failures.
  std::uint8_t statusBits = 0;
  std::optional<std::int64_t> success;
  /// The first argument is `this`.
  bool isMethod = false;
  Usage usage = Usage::Outer;
  /// It is named for shutting the library down.
  bool isLast = false;
  std::set<Precedent> precedents;

  /// The rest is not stored. A driver that is no target is only there to
  /// prepare objects for one.
  bool isTarget = true;
  /// It or a callee refers to a global that can change.
  bool usesVariables = false;
  /// It only changes settings: those of its object, or else the library's.
  bool isSetter = false;
  /// The keys of the functions that a host has called next on the same objects.
  std::vector<std::uint32_t> followers;
  /// An input in which its call succeeds.
  std::string example;
  /// Those in which the trial saw it crash, for the judge.
  std::vector<std::string> crashes;

  /// How inputs name it.
  std::uint32_t key() const;
  bool invents() const;
  /// Whether that argument is one of the variable ones.
  bool isVariable(std::size_t position) const {
    return keyPosition != none && position > keyPosition;
  }
  /// Its first object is never used afterwards.
  bool endsItsObject() const;
  /// As far as its type's name shows.
  bool returnsPointer() const {
    return resultType != none || resultName.ends_with('*');
  }
  bool hasFailed(std::uint64_t result) const;
  /// The types of the objects that it takes, and of those that it may give.
  std::vector<std::uint32_t> takenTypes() const;
  std::vector<std::uint32_t> givenTypes() const;
};

struct Drivers {
  /// The function of the snapshot.
  PointId captured;
  /// The library itself made that call, so its objects may be half changed.
  bool isWithinLibrary = false;
  std::vector<ObjectType> types;
  std::vector<Root> roots;
  std::vector<Driver> all;
};

struct Dropped {
  PointId id;
  std::string reason;
};

/// For each type, those that its links lead to by any way, with itself.
std::vector<std::vector<bool>>
findReachableTypes(const std::vector<ObjectType> &types);

/// Where in an object of `type` one of `base` is, if it is one.
std::optional<std::uint64_t> offsetOfBase(const std::vector<ObjectType> &types,
                                          std::uint32_t type,
                                          std::uint32_t base);

/// Without the types and roots that lead to nothing which the drivers take.
/// Inputs keep their meaning.
Drivers withoutUnusedTypes(Drivers drivers);

} // namespace synthesis
} // namespace invivo
