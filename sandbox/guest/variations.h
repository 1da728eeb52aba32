// Finds what an execution does with values that the language leaves undefined.
//
// The execution runs twice. The first run records all that the code decides and
// every address that it uses. In the second, each undefined value has all its
// bits flipped, and the first difference is a use. Copies make none, and code
// without checks needs no rebuilding, as only what comes of its work counts.
//
// An origin is one block, one life of a variable, or one undefined operation.
// They are counted in their order, so that halving finds the one that matters.
#pragma once

#include "jit/code/check_traits.h"
#include "sandbox/guest/execution.h"
#include <utility>

namespace invivo::sandbox {

/// Bytes that are not varied in the origins of one place in the code.
struct SparedBytes {
  Address place = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = Variation::all;

  auto operator<=>(const SparedBytes &) const = default;
};

class Variations {
public:
  enum class Run : std::uint8_t { Only, First, Second };

  struct Origin {
    Address place = 0;
    /// Empty for a variable or an operation.
    AddressRange block;
    /// Of a variable.
    const char *name = nullptr;
    Trace trace;

    /// It is part of a block from before the capture.
    bool isCaptured() const { return trace.depth == 0; }
  };

  /// Once memory is restored, and when the run is over.
  void begin();
  void end();
  /// The guest has turned to its dialogue.
  void noteInput() { tracing |= std::exchange(awaitsInput, false); }

  /// For memory that has its usual first value.
  void varyBlock(AddressRange block, Address place);
  /// These two return whether its bits are to be flipped.
  bool varyVariable(Address place, const char *name);
  bool varyOperation(Address place);

  bool isTracing() const { return tracing; }
  void use(Use kind, std::uint64_t value);
  /// As `use`, for a kind that always counts.
  void compare(Use kind, std::uint64_t value) {
    if (const std::uint64_t bits = exchange(value) ^ value)
      differ(kind, bits);
  }
  void useBytes(Use kind, const void *start, std::uint64_t size);
  /// As imports::decide and imports::rejoin.
  bool decide(DecisionTraits traits, std::uint64_t first, std::uint64_t second);
  void rejoin() { isWithinClamp = false; }
  /// What a read out of bounds brings is no fault of its own.
  void stopTracing() { tracing = false; }

  /// Of the next run.
  Run run = Run::Only;
  /// Nothing is varied or compared before the dialogue.
  bool startsAtInput = false;
  /// Both are sorted. The second is of blocks from before the capture.
  std::span<const SparedBytes> spared;
  std::span<const AddressRange> unwritten;

  /// How far the last run has come.
  std::uint64_t originCount = 0;
  std::uint64_t position = 0;
  bool isCutShort = false;
  /// Of the value at the use that it ended with.
  std::uint64_t differentBits = 0;
  /// The last that Variation::origins allows.
  Origin origin;

private:
  /// Counts it, and returns whether it is varied.
  bool admit(Variation::Subject subject, Address place, AddressRange block,
             const char *name);
  std::span<const SparedBytes> sparedAt(Address place) const;
  /// Returns the first run's.
  std::uint64_t exchange(std::uint64_t value) {
    if (position >= limit) [[unlikely]]
      reachLimit();
    if (!tracing || isWithinClamp)
      return value;
    if (run == Run::First)
      firstRun[position] = value;
    return firstRun[position++];
  }
  void reachLimit();
  [[noreturn]] void differ(Use kind, std::uint64_t bits);

  bool tracing = false;
  bool awaitsInput = false;
  bool isWithinClamp = false;
  bool hasBegun = false;
  bool hasFirstFaulted = false;
  std::uint64_t recorded = 0;
  std::uint64_t limit = 0;
  /// Later uses go unseen.
  static inline constinit std::array<std::uint64_t, 1 << 22> firstRun{};
};

inline constinit Variations variations;

} // namespace invivo::sandbox
