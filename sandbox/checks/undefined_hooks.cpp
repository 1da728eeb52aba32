// What code calls for undefined arithmetic, indexes and first values.
#include "jit/code/linked_code.h"
#include "sandbox/checks/containers.h"
#include "sandbox/guest/control.h"
#include "sandbox/guest/hooks.h"
#include "sandbox/guest/variations.h"

#include <bit>
#include <cstring>

namespace invivo::sandbox {
namespace {

bool isUndefined(OperationTraits traits, std::int64_t left,
                 std::int64_t right) {
  using Wider = __int128;
  const Wider half = Wider{1} << (traits.bits - 1);
  const auto isOutside = [&](Wider exact) {
    return exact < -half || exact >= half;
  };
  // Exact for any 64-bit integer. Other operands would take long to convert.
  const auto isWithin = [&](long double below, long double above) {
    const long double number = std::bit_cast<double>(left);
    return number > below && number < above;
  };
  const auto end = [&] {
    return static_cast<long double>(1ULL << (traits.bits - 1));
  };
  switch (traits.operation) {
  case Operation::Add:
    return isOutside(Wider{left} + right);
  case Operation::Subtract:
    return isOutside(Wider{left} - right);
  case Operation::Multiply:
    return isOutside(Wider{left} * right);
  case Operation::Shift:
    return right < 0 || right >= traits.bits;
  case Operation::ToSigned:
    return !isWithin(-end() - 1, end());
  case Operation::ToUnsigned:
    return !isWithin(-1, 2 * end());
  }
  return false;
}

std::int64_t checkArithmetic(OperationTraits traits, std::int64_t left,
                             std::int64_t right) {
  if (!isUndefined(traits, left, right))
    return 0;
  const Address place = addressOf(__builtin_return_address(0));
  if (reportsArithmetic || place == traps.undefined)
    noteFault(place, {.kind = Fault::Undefined,
                      .size = traits.bits,
                      .operation = static_cast<char>(traits.operation),
                      .operands = {left, right}});
  else
    execution.overflows.add(place);
  return variations.isTracing() && variations.varyOperation(place) ? -1 : 0;
}

void noteOverrun(BoundsTraits traits, std::uint64_t position,
                 std::uint64_t size, const char *object) {
  const Address place = addressOf(__builtin_return_address(0));
  const Access access = traits.isWrite ? Access::Write : Access::Read;
  if (traits.overrun == Overrun::Container)
    return checkContainer(place, traits, addressOf(object),
                          {position, position + size}, access);
  if (!traits.isWrite)
    variations.stopTracing();
  noteFault(place, {.kind = Fault::OutOfBounds,
                    .address = position,
                    .size = size,
                    .access = access,
                    .operation = static_cast<char>(traits.overrun),
                    .operands = {traits.size},
                    .name = object});
}

std::uint8_t chooseFreshByte(const char *name) {
  return variations.varyVariable(addressOf(__builtin_return_address(0)), name)
             ? 0xff
             : 0;
}

/// Other executions leave it as it is, which is quicker.
void fillVariable(void *start, std::uint8_t byte, std::size_t size) {
  if (inspects || byte != 0)
    std::memset(start, byte, size);
}

bool decide(DecisionTraits traits, std::uint64_t first, std::uint64_t second) {
  return variations.isTracing() && variations.decide(traits, first, second);
}

void rejoin() { variations.rejoin(); }

const std::array undefined = {
    Hook{imports::undefined, addressOf(checkArithmetic)},
    Hook{imports::outOfBounds, addressOf(noteOverrun)},
    Hook{imports::freshByte, addressOf(chooseFreshByte)},
    Hook{imports::fillVariable, addressOf(fillVariable)},
    Hook{imports::decide, addressOf(decide)},
    Hook{imports::rejoin, addressOf(rejoin)},
};

} // namespace

std::span<const Hook> undefinedHooks() { return undefined; }

} // namespace invivo::sandbox
