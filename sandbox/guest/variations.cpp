#include "sandbox/guest/variations.h"

#include "sandbox/guest/control.h"

#include <algorithm>
#include <cstring>

namespace invivo::sandbox {
namespace {

using Subject = Variation::Subject;

constexpr std::uint64_t mostVariedBytes = 16 * megabyte;

void flipBits(AddressRange range) {
  std::uint8_t *bytes = pointerAt(range.begin);
  for (std::uint64_t i = 0; range.begin + i < range.end; ++i)
    bytes[i] ^= 0xff;
}

struct Operand {
  std::uint64_t value;
  /// The bits in which the two runs differ.
  std::uint64_t undefined;

  std::uint64_t least() const { return value & ~undefined; }
  std::uint64_t most() const { return value | undefined; }
};

/// Whether some values of the undefined bits, of which there are some, give
/// each outcome.
bool isOpen(DecisionTraits::Test test, Operand first, Operand second) {
  using Test = DecisionTraits::Test;
  const std::uint64_t undefined = first.undefined | second.undefined;
  if (test == Test::AnyDifference)
    return true;
  if (test == Test::Equal)
    return ((first.value ^ second.value) & ~undefined) == 0;
  return first.least() < second.most() && first.most() >= second.least();
}

} // namespace

void Variations::begin() {
  originCount = position = 0;
  origin.place = 0;
  differentBits = Variation::all;
  isWithinClamp = hasBegun = isCutShort = false;
  tracing = run != Run::Only && !startsAtInput;
  awaitsInput = run != Run::Only && startsAtInput;
  limit = std::min(traps.variation.values,
                   run == Run::First ? firstRun.size() : recorded);
  for (const AddressRange range : tracing ? unwritten : unwritten.first(0))
    varyBlock(range, range.begin);
  hasBegun = true;
}

void Variations::end() {
  const bool hasFaulted = execution.ending == Ending::Faulted;
  if (run == Run::First) {
    recorded = position;
    hasFirstFaulted = hasFaulted;
  } else if (run == Run::Second && tracing && hasFaulted && !hasFirstFaulted &&
             execution.fault.kind != Fault::Timeout &&
             execution.fault.kind != Fault::Uninitialised) {
    execution.fault = {.kind = Fault::Uninitialised,
                       .operation = static_cast<char>(Use::Crash)};
  }
  tracing = awaitsInput = false;
}

std::span<const SparedBytes> Variations::sparedAt(Address place) const {
  return std::ranges::equal_range(spared, place, {}, &SparedBytes::place);
}

bool Variations::admit(Subject subject, Address place, AddressRange block,
                       const char *name) {
  const Variation &wanted = traps.variation;
  if (run != Run::Second || !tracing || wanted.subject != subject ||
      ++originCount > wanted.origins ||
      std::ranges::count(sparedAt(place), Variation::all, &SparedBytes::end) >
          0)
    return false;
  if (originCount == wanted.origins) {
    origin.place = place;
    origin.block = block;
    origin.name = name;
    origin.trace.depth = 0;
    if (hasBegun)
      recordTrace(origin.trace);
  }
  return true;
}

void Variations::varyBlock(AddressRange block, Address place) {
  if (!admit(Subject::Memory, place, block, nullptr))
    return;
  const std::uint64_t size =
      std::min({block.size(), mostVariedBytes,
                originCount == traps.variation.origins ? traps.variation.bytes
                                                       : Variation::all});
  std::uint64_t next = 0;
  for (const SparedBytes &bytes : sparedAt(place)) {
    flipBits({block.begin + next, block.begin + std::min(bytes.begin, size)});
    next = std::max(next, bytes.end);
  }
  flipBits({block.begin + next, block.begin + size});
}

bool Variations::varyVariable(Address place, const char *name) {
  return traps.variation.subject == Subject::Fill ||
         admit(Subject::Memory, place, {}, name);
}

bool Variations::varyOperation(Address place) {
  return admit(Subject::Arithmetic, place, {}, nullptr);
}

void Variations::reachLimit() {
  tracing = false;
  isCutShort = traps.variation.values != Variation::all;
  if (isCutShort)
    endExecution(Ending::OutOfSteps);
}

void Variations::differ(Use kind, std::uint64_t bits) {
  differentBits = bits;
  reportFault(
      {.kind = Fault::Uninitialised, .operation = static_cast<char>(kind)});
}

void Variations::use(Use kind, std::uint64_t value) {
  // A wrong number that is only shown or returned does no harm.
  if (traps.variation.subject == Subject::Arithmetic &&
      (kind == Use::Argument || kind == Use::Output || kind == Use::Result))
    return;
  compare(kind, value);
}

void Variations::useBytes(Use kind, const void *start, std::uint64_t size) {
  std::uint64_t hash = size;
  for (const std::uint8_t byte :
       std::span(static_cast<const std::uint8_t *>(start), size))
    hash = (hash ^ byte) * 0x100'0000'01b3;
  use(kind, hash);
}

bool Variations::decide(DecisionTraits traits, std::uint64_t first,
                        std::uint64_t second) {
  using Test = DecisionTraits::Test;
  using Effect = DecisionTraits::Effect;
  const bool isArithmetic = traps.variation.subject == Subject::Arithmetic;
  if (traits.effect == Effect::Target)
    use(Use::Location, first);
  // A union that holds a smaller member may be returned as its larger one.
  if (traits.effect == Effect::Result)
    use(Use::Result, first & 0xff);
  if (traits.effect >= Effect::Target)
    return false;
  isWithinClamp |= isArithmetic && traits.effect == Effect::Clamp;
  const std::uint64_t ofFirst = first ^ exchange(first);
  const std::uint64_t ofSecond = second ^ exchange(second);
  if ((ofFirst | ofSecond) == 0)
    return false;
  const std::uint64_t sign =
      traits.test == Test::Signed ? 1ULL << (traits.bits - 1) : 0;
  const Operand left = {first ^ sign, ofFirst};
  const Operand right = {second ^ sign, ofSecond};
  if (!isOpen(traits.test, left, right))
    return false;
  if (traits.effect != Effect::Value)
    differ(Use::Branch, left.undefined | right.undefined);
  // The outcome has to differ too, so that a later use of it shows.
  const auto holds = [&](std::uint64_t one, std::uint64_t other) {
    return traits.test == Test::Equal ? one == other : one < other;
  };
  return traits.test != Test::AnyDifference &&
         holds(left.value, right.value) ==
             holds(left.value ^ left.undefined, right.value ^ right.undefined);
}

} // namespace invivo::sandbox
