// A domain of waypoints that needs no change to the library. Its hooks are
// called while invivo compiles the library, once for each block, call and
// comparison, and say what the code is to do there.
//
//   struct Copies : invivo::waypoints::Domain {
//     void onCall(invivo::waypoints::Call &call) const override {
//       if (call.callee() == "memcpy")
//         call.maximize(call.key(), call.argument(2));
//     }
//   };
//   INVIVO_EXPORT_DOMAIN(Copies)
//
//   c++ -std=c++20 -shared -fPIC copies.cpp -o copies.so
//   invivo-jit-fuzz image.ivi --waypoints ./copies.so
#pragma once

#include <cstdint>
#include <string_view>

namespace invivo::waypoints {

// A built domain depends on the layouts in this file. To change one, export
// another symbol and keep reading the old.
#define INVIVO_EXPORT_DOMAIN(Class)                                            \
  extern "C"                                                                   \
      [[gnu::visibility("default")]] const ::invivo::waypoints::Domain *       \
      invivoDomainV1() {                                                       \
    static const Class domain{};                                               \
    return &domain;                                                            \
  }

using Word = std::uint64_t;

/// How a key's values over all executions make its aggregate.
enum class Reduction : std::uint8_t {
  Maximum,
  Union,
  /// The set of the values' highest bits.
  Magnitudes
};

/// What is reported as the best.
enum class Measure : std::uint8_t {
  /// The aggregate that is farthest from the start.
  Peak,
  /// The one that is farthest above the captured call's value for its key.
  Rise,
  /// How many keys have had a value.
  Keys
};

struct Traits {
  /// Of the measure, in the plural.
  const char *unit = "";
  Measure measure = Measure::Peak;
  Reduction reduction = Reduction::Maximum;
  /// In place of `reduction`. Its result may depend neither on the order of the
  /// values nor on their repetition.
  Word (*reducer)(Word aggregate, Word value) = nullptr;
  Word start = 0;
  /// There is one aggregate, and its value is the sum of all keys' values.
  bool sumsKeys = false;
  bool onlyValidInputs = false;
};

/// A constant, or a number that the code has when it runs. Like a Key, it is
/// only good within the hook that got it.
struct Operand {
  Operand(Word constant = 0) : constant(constant) {}

  Word constant;
  void *handle = nullptr;
};

/// Its value is 0 when an execution starts, and does not count if it is 0 when
/// that ends.
struct Key {
  void *handle = nullptr;
};

enum class Update : std::uint8_t { Set, Add, Maximize, Unite };

/// On unsigned words. The last two give 1 or 0.
enum class Operation : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  And,
  Or,
  Xor,
  ShiftRight,
  Less,
  Equal
};

inline constexpr unsigned variableCount = 8;

/// A place in the unoptimised code.
class Site {
public:
  virtual std::string_view file() const = 0;
  /// The linkage name.
  virtual std::string_view function() const = 0;
  virtual std::uint32_t line() const = 0;

  /// This site's own.
  virtual Key key() = 0;
  /// One that all sites share, by any number.
  virtual Key numberedKey(Operand number) = 0;
  /// Shared too, but with no aggregate. `index` is taken modulo variableCount.
  virtual Key variable(unsigned index) = 0;

  virtual Operand get(Key key) = 0;
  virtual void update(Update how, Key key, Operand value) = 0;
  virtual Operand apply(Operation operation, Operand left, Operand right) = 0;

  void set(Key key, Operand value) { update(Update::Set, key, value); }
  void add(Key key, Operand value) { update(Update::Add, key, value); }
  void unite(Key key, Operand value) { update(Update::Unite, key, value); }
  void maximize(Key key, Operand value) {
    update(Update::Maximize, key, value);
  }

protected:
  ~Site() = default;
};

/// The start of a basic block.
class Block : public Site {
public:
  /// Whether it has a line that --diff changes.
  virtual bool isChanged() const = 0;
  /// A key for each block that can come before it in its function.
  virtual Key transition() = 0;

protected:
  ~Block() = default;
};

/// Just before a call.
class Call : public Site {
public:
  /// The linkage name; empty for a call through a pointer.
  virtual std::string_view callee() const = 0;
  virtual unsigned argumentCount() const = 0;
  /// The bits of a number or a pointer, and 0 for anything else.
  virtual Operand argument(unsigned index) = 0;
  /// Whether allocatedBytes() can be other than 0. What a wrapper of malloc or
  /// the C++ library's inline code allocates is put down to its caller.
  virtual bool mayAllocate() const = 0;

  /// These two move the site to just after the call's return.
  virtual Operand result() = 0;
  /// Less those that calls within this one have been asked for.
  virtual Operand allocatedBytes() = 0;

protected:
  ~Call() = default;
};

/// A comparison of numbers, one case of a switch, or a call of memcmp, strcmp
/// or their like.
class Comparison : public Site {
public:
  /// Of the wider operand before its promotion; 0 for a call.
  virtual unsigned bits() const = 0;
  /// Not for less or greater.
  virtual bool isForEquality() const = 0;
  /// For a call, the addresses.
  virtual Operand left() = 0;
  virtual Operand right() = 0;
  /// For a call, within the first 256 bytes.
  virtual Operand commonBits() = 0;

protected:
  ~Comparison() = default;
};

/// The hooks are called on several threads, and their work is cached, so it may
/// depend on nothing but the site.
class Domain {
public:
  virtual Traits traits() const { return {}; }
  virtual void onBlock(Block & /*block*/) const {}
  virtual void onCall(Call & /*call*/) const {}
  virtual void onComparison(Comparison & /*comparison*/) const {}

protected:
  ~Domain() = default;
};

} // namespace invivo::waypoints
