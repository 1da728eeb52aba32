#include "typesys/synthesis/sequence.h"

#include "typesys/types/captured_call.h"

#include <algorithm>

namespace invivo::synthesis {
namespace {

using Kind = Argument::Kind;

/// The choice of a value that follows the arguments, and is the failing
/// allocation.
constexpr std::uint8_t failureMark = 0xfe;

std::string_view take(std::string_view &input, std::size_t size) {
  const std::string_view taken = input.substr(0, size);
  input.remove_prefix(taken.size());
  return taken;
}

template <class Number> Number takeNumber(std::string_view &input) {
  Number number = 0;
  take(input, sizeof number)
      .copy(reinterpret_cast<char *>(&number), sizeof number);
  return number;
}

template <class Number> void append(std::string &bytes, Number number) {
  bytes.append(reinterpret_cast<const char *>(&number), sizeof number);
}

} // namespace

SequenceCodec::SequenceCodec(const Drivers &drivers) : drivers(drivers) {
  for (const Driver &driver : drivers.all) {
    byKey.try_emplace(driver.key(), keys.size());
    keys.push_back(driver.key());
  }
}

void SequenceCodec::decode(std::string_view input, Sequence &sequence) const {
  sequence.followsCapturedCall = (takeNumber<std::uint8_t>(input) & 1) != 0;
  std::size_t count = 0;
  while (!input.empty() && count < Sequence::mostCalls) {
    const auto driver = byKey.find(takeNumber<std::uint32_t>(input));
    const std::size_t given = takeNumber<std::uint8_t>(input);
    sequence.calls.resize(std::max(sequence.calls.size(), count + 1));
    Call &call = sequence.calls[count];
    call.values.resize(given);
    for (Value &value : call.values) {
      value.choice = takeNumber<std::uint8_t>(input);
      const auto size = takeNumber<std::uint32_t>(input);
      value.bytes = take(input, size);
    }
    if (driver == byKey.end())
      continue;
    call.driver = driver->second;
    const std::size_t wanted = drivers.all[call.driver].arguments.size();
    std::string_view failure;
    if (given > wanted && call.values.back().choice == failureMark)
      failure = call.values.back().bytes;
    call.failingAllocation = takeNumber<std::uint32_t>(failure);
    call.values.resize(wanted);
    ++count;
  }
  sequence.calls.resize(count);
}

Sequence SequenceCodec::decode(std::string_view input) const {
  Sequence sequence;
  decode(input, sequence);
  return sequence;
}

std::string SequenceCodec::encode(const Sequence &sequence) const {
  std::string input(1, sequence.followsCapturedCall ? '\1' : '\0');
  for (const Call &call : sequence.calls) {
    append(input, keys[call.driver]);
    const bool fails = call.failingAllocation != 0;
    append<std::uint8_t>(input, call.values.size() + (fails ? 1 : 0));
    for (const Value &value : call.values) {
      append(input, value.choice);
      append<std::uint32_t>(input, value.bytes.size());
      input += value.bytes;
    }
    if (fails) {
      append(input, failureMark);
      append<std::uint32_t>(input, sizeof(std::uint32_t));
      append(input, call.failingAllocation);
    }
  }
  return input;
}

std::uint32_t SequenceCodec::driverOf(std::uint32_t key) const {
  const auto found = byKey.find(key);
  return found == byKey.end() ? none : found->second;
}

Drivers narrowedTo(const Drivers &drivers, std::string_view input) {
  const Sequence sequence = SequenceCodec(drivers).decode(input);
  Drivers narrow{drivers.captured, drivers.isWithinLibrary, drivers.types,
                 drivers.roots};
  for (std::uint32_t i = 0; i < drivers.all.size(); ++i)
    if (std::ranges::count(sequence.calls, i, &Call::driver) > 0)
      narrow.all.push_back(drivers.all[i]);
  return withoutUnusedTypes(std::move(narrow));
}

bool isNull(const Argument &argument, const Value &value) {
  return argument.mayBeNull && value.choice == Value::null;
}

std::uint64_t numberOf(const Argument &argument, const Value &value) {
  std::string_view bytes = value.bytes;
  const auto raw = takeNumber<std::uint64_t>(bytes);
  if (argument.kind == Kind::Output)
    return raw % (largestOutput + 1);
  if (argument.format.isFloat)
    return raw;
  const auto number = static_cast<std::int64_t>(
      argument.format.rawOf(argument.format.numberOf(raw)));
  return argument.valueNames.empty() ||
                 std::ranges::count(argument.values, number) > 0
             ? number
             : argument.values[raw % argument.values.size()];
}

Value valueOfNumber(std::uint64_t number) {
  Value value;
  append(value.bytes, number);
  return value;
}

std::string_view contentOf(const Argument &argument, const Value &value) {
  const std::string_view bytes =
      std::string_view(value.bytes)
          .substr(0, value.bytes.size() -
                         value.bytes.size() % argument.elementSize);
  const bool isText =
      argument.kind == Kind::String ||
      (argument.kind == Kind::File && value.choice == Value::pathOnly);
  return isText ? bytes.substr(0, findTerminator(bytes, argument.elementSize))
                : bytes;
}

Answers answersOf(const Argument &argument, const Value &value) {
  std::string_view bytes =
      argument.size == 0 ? std::string_view() : value.bytes;
  const auto takeAnswer = [&] {
    const int answer = takeNumber<std::uint8_t>(bytes) % 3;
    // A bool has no third value.
    return answer < 2 ? answer : argument.size == 1 ? 1 : -1;
  };
  Answers answers;
  answers.later = takeAnswer();
  answers.count = takeNumber<std::uint8_t>(bytes);
  answers.first = takeAnswer();
  return answers.count == 0 || answers.first == answers.later
             ? Answers{.later = answers.later}
             : answers;
}

Value valueOfAnswers(const Answers &answers) {
  return {0,
          {static_cast<char>((answers.later + 3) % 3),
           static_cast<char>(answers.count),
           static_cast<char>((answers.first + 3) % 3)}};
}

Value plainValue(const Argument &argument) {
  constexpr std::uint64_t roomy = 256;
  constexpr std::size_t elements = 4;
  const NumberFormat format = argument.format;
  switch (argument.kind) {
  case Kind::Number:
    return valueOfNumber(!argument.valueNames.empty() ? argument.values.front()
                         : format.isFloat ? format.rawOf(format.fromReal(1))
                                          : 1);
  case Kind::Output:
    return valueOfNumber(roomy);
  default:
    break;
  }
  Value value;
  if (argument.hasContent() && !argument.isInvented())
    for (std::size_t i = 0; i < elements; ++i)
      value.bytes += 'a' + std::string(argument.elementSize - 1, '\0');
  return value;
}

Call plainCall(const Drivers &drivers, std::uint32_t driver) {
  Call call{driver};
  for (const Argument &argument : drivers.all[driver].arguments)
    call.values.push_back(plainValue(argument));
  return call;
}

} // namespace invivo::synthesis
