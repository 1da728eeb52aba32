#include "typesys/synthesis/mutator.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <set>

namespace invivo::synthesis {
namespace {

using Kind = Argument::Kind;

std::vector<std::string> tokensOf(const std::vector<std::string> &samples) {
  constexpr std::size_t mostTokens = 256;
  constexpr std::size_t longest = 32;
  std::set<std::string> tokens;
  for (const std::string &sample : samples) {
    std::string token;
    for (const unsigned char byte : sample + ' ') {
      if (std::isalnum(byte) || byte == '_') {
        token += static_cast<char>(byte);
        continue;
      }
      if (!token.empty() && token.size() <= longest &&
          tokens.size() < mostTokens)
        tokens.insert(token);
      token.clear();
    }
  }
  return {tokens.begin(), tokens.end()};
}

} // namespace

// NOLINTNEXTLINE(bugprone-random-generator-seed): each mutation seeds it.
SequenceMutator::SequenceMutator(const Drivers &drivers,
                                 const std::vector<std::string> &samples,
                                 ByteMutator mutateBytes)
    : drivers(drivers), samples(samples), mutateBytes(mutateBytes),
      codec(drivers), tokens(tokensOf(samples)), takers(drivers.types.size()),
      givers(drivers.types.size()), setters(drivers.types.size() + 1),
      enders(drivers.types.size()), followers(drivers.all.size()) {
  for (std::uint32_t i = 0; i < drivers.all.size(); ++i) {
    const Driver &driver = drivers.all[i];
    if (driver.isTarget)
      targets.push_back(i);
    if (driver.isSetter && driver.takenTypes().empty())
      setters.back().push_back(i);
    for (const std::uint32_t taken : driver.takenTypes())
      for (std::uint32_t type = 0; type < takers.size(); ++type)
        if (offsetOfBase(drivers.types, type, taken)) {
          takers[type].push_back(i);
          if (driver.isSetter)
            setters[type].push_back(i);
          if (driver.endsItsObject() && driver.arguments.size() == 1)
            enders[type].push_back(i);
        }
    for (const std::uint32_t key : driver.followers)
      if (const std::uint32_t next = codec.driverOf(key); next != none)
        followers[i].push_back(next);
    for (const std::uint32_t given : driver.givenTypes())
      givers[given].push_back(i);
  }
}

void SequenceMutator::remember(std::string_view input) {
  constexpr std::size_t mostRemembered = 4096;
  (remembered.size() < mostRemembered ? remembered.emplace_back()
                                      : anyOf(remembered)) = input;
}

void SequenceMutator::rememberOutput(std::string bytes) {
  constexpr std::size_t mostOutputs = 256;
  if (std::ranges::count(outputs, bytes) == 0)
    (outputs.size() < mostOutputs ? outputs.emplace_back() : anyOf(outputs)) =
        std::move(bytes);
}

Value SequenceMutator::makeNumber(const Argument &argument) {
  const NumberFormat format = argument.format;
  if (!argument.values.empty() && (!argument.valueNames.empty() || oneIn(3)))
    return valueOfNumber(anyOf(argument.values) +
                         (argument.valueNames.empty() && oneIn(3)
                              ? static_cast<int>(random() % 3) - 1
                              : 0));
  const auto small = static_cast<std::int64_t>(random() % 33);
  if (format.isFloat) {
    using Real = std::numeric_limits<double>;
    const std::array tries = {static_cast<double>(small - 16) / 4,
                              static_cast<double>(random()) / 7,
                              1e30,
                              -1e30,
                              1e-30,
                              Real::infinity(),
                              -Real::infinity()};
    return valueOfNumber(oneIn(16)
                             ? ~std::uint64_t{0}
                             : format.rawOf(format.fromReal(anyOf(tries))));
  }
  const std::array<Wide, 10> tries = {0,
                                      1,
                                      small % 4,
                                      small,
                                      small,
                                      -1,
                                      Wide{1} << random() % format.bits,
                                      random() % 4096,
                                      format.least(),
                                      format.most()};
  return valueOfNumber(format.rawOf(anyOf(tries)));
}

std::string SequenceMutator::makeContent(const Argument &argument) {
  if (argument.isInvented()) {
    // Small numbers get past most checks, and leave the fuzzer bytes to find.
    constexpr std::size_t size = 64;
    std::string bytes(size, '\0');
    for (char &byte : bytes)
      byte = static_cast<char>(oneIn(2) ? random() % 32 : 0);
    return bytes;
  }
  const bool isName = argument.kind == Kind::String;
  if (!argument.texts.empty() && oneIn(2))
    return anyOf(argument.texts);
  if (!outputs.empty() && oneIn(isName ? 16 : 6))
    return anyOf(outputs);
  if (!samples.empty() && oneIn(isName ? 6 : 2))
    return anyOf(samples);
  // A name that was added before is the one to look up.
  if (!sequence.calls.empty() && oneIn(3))
    if (const Call &call = anyOf(sequence.calls); !call.values.empty())
      if (const std::size_t i = random() % call.values.size();
          drivers.all[call.driver].arguments[i].hasContent())
        return call.values[i].bytes;
  if (!tokens.empty() && !oneIn(3))
    return anyOf(tokens);
  return oneIn(8) ? "" : plainValue(argument).bytes;
}

Value SequenceMutator::makeValue(const Argument &argument) {
  Value value;
  if (argument.kind == Kind::Number)
    value = makeNumber(argument);
  else if (argument.kind == Kind::Output)
    value = valueOfNumber(random() % (oneIn(2) ? 32 : largestOutput));
  else if (argument.hasBytes())
    value.bytes = makeContent(argument);
  else if (argument.kind == Kind::Object)
    value.choice = oneIn(2) ? 0 : random() % (oneIn(2) ? 4 : 48);
  else if (argument.kind == Kind::Callback && argument.size != 0 && oneIn(2))
    value =
        valueOfAnswers({static_cast<int>(random() % 3) - 1,
                        static_cast<unsigned>(random() % (oneIn(2) ? 4 : 32)),
                        static_cast<int>(random() % 3) - 1});
  else
    value.choice = random() % 3;
  if (argument.kind == Kind::File && oneIn(4))
    value.choice = Value::pathOnly;
  if (argument.mayBeNull && oneIn(argument.kind == Kind::Object ? 16 : 4))
    value.choice = Value::null;
  return value;
}

Call SequenceMutator::makeCall(std::uint32_t driver) {
  const Sequence example = codec.decode(drivers.all[driver].example);
  Call call =
      example.calls.empty() ? plainCall(drivers, driver) : example.calls.back();
  for (std::size_t i = 0; i < call.values.size(); ++i)
    if (const Argument &argument = drivers.all[driver].arguments[i];
        argument.kind == Kind::Object || !oneIn(3))
      call.values[i] = makeValue(argument);
  return call;
}

void SequenceMutator::changeBytes(std::string &bytes, std::size_t room) {
  const std::size_t size = bytes.size();
  bytes.resize(std::max<std::size_t>(room, 1));
  bytes.resize(mutateBytes(reinterpret_cast<std::uint8_t *>(bytes.data()),
                           std::min(size, bytes.size()), bytes.size()));
}

bool SequenceMutator::changeValue() {
  // Bytes have the most to offer, and an input is mostly kept for its last
  // call.
  std::pair<const Argument *, Value *> chosen;
  unsigned total = 0;
  for (Call &call : sequence.calls) {
    const Driver &driver = drivers.all[call.driver];
    for (std::size_t i = 0; i < call.values.size(); ++i) {
      const Argument &one = driver.arguments[i];
      const unsigned weight = (one.hasBytes()             ? 8
                               : one.kind == Kind::Number ? 2
                                                          : one.isChosen()) *
                              (driver.isTarget ? 2 : 1) *
                              (&call == &sequence.calls.back() ? 2 : 1);
      total += weight;
      if (weight > 0 && random() % total < weight)
        chosen = {&one, &call.values[i]};
    }
  }
  if (total == 0)
    return false;
  const Argument &argument = *chosen.first;
  Value &value = *chosen.second;
  if (argument.hasContent() && !argument.values.empty() &&
      !value.bytes.empty() && oneIn(12)) {
    // libFuzzer learns nothing from a comparison of one byte.
    anyOf(value.bytes) =
        static_cast<char>(anyOf(argument.values) +
                          (oneIn(2) ? 0 : static_cast<int>(random() % 3) - 1));
  } else if (argument.hasBytes() && !isNull(argument, value) && !oneIn(10)) {
    // As Mutator does, for the same reasons.
    constexpr std::size_t step = 16;
    changeBytes(value.bytes,
                value.bytes.size() +
                    (oneIn(64) ? spareBytes : std::min(spareBytes, step)));
  } else if (argument.kind == Kind::Number && oneIn(2)) {
    value.bytes.resize(argument.format.bytes());
    changeBytes(value.bytes, value.bytes.size());
  } else {
    value = makeValue(argument);
  }
  return true;
}

/// On an object that a call of the sequence has taken or given.
bool SequenceMutator::addCall() {
  const std::size_t at = random() % sequence.calls.size();
  const Call &model = sequence.calls[at];
  const Driver &driver = drivers.all[model.driver];
  std::vector<std::uint32_t> types = driver.givenTypes();
  const bool isGiven = !types.empty() && !oneIn(4);
  if (!isGiven)
    types = driver.takenTypes();
  if (types.empty())
    return false;
  std::uint32_t type = anyOf(types);
  if (const auto &links = drivers.types[type].links; !links.empty() && oneIn(6))
    type = anyOf(links).type;
  const auto &choices = oneIn(8) ? givers[type] : takers[type];
  if (choices.empty())
    return false;
  Call call = makeCall(anyOf(choices));
  const std::size_t first = at + (isGiven ? 1 : 0);
  const std::size_t count = sequence.calls.size();
  sequence.calls.insert(
      callAt(oneIn(2) ? count : first + random() % (count - first + 1)),
      std::move(call));
  return true;
}

/// What a host has called next.
bool SequenceMutator::addFollower() {
  const std::size_t at =
      oneIn(2) ? sequence.calls.size() - 1 : random() % sequence.calls.size();
  const auto &choices = followers[sequence.calls[at].driver];
  if (choices.empty())
    return false;
  Call call = makeCall(anyOf(choices));
  sequence.calls.insert(callAt(at + 1), std::move(call));
  return true;
}

/// Before a call that may be the one to do the work.
bool SequenceMutator::addSetter() {
  const std::size_t at = random() % sequence.calls.size();
  const Call &work = sequence.calls[at];
  const std::vector<Argument> &arguments = drivers.all[work.driver].arguments;
  const std::size_t subject =
      std::ranges::find(arguments, Kind::Object, &Argument::kind) -
      arguments.begin();
  const bool isOfLibrary = subject == arguments.size() || oneIn(16);
  const auto &choices =
      isOfLibrary ? setters.back() : setters[arguments[subject].type];
  if (choices.empty())
    return false;
  Call call = makeCall(anyOf(choices));
  if (!isOfLibrary)
    call.values.front().choice = work.values[subject].choice;
  sequence.calls.insert(callAt(isOfLibrary ? 0 : at), std::move(call));
  return true;
}

/// By one that gives the same, or for the last call, takes the same.
bool SequenceMutator::replaceCall() {
  Call &call = oneIn(2) ? sequence.calls.back() : anyOf(sequence.calls);
  const Driver &old = drivers.all[call.driver];
  const bool isLast = &call == &sequence.calls.back();
  const auto types = isLast ? old.takenTypes() : old.givenTypes();
  if (!isLast && types.empty())
    return false;
  Call other = makeCall(types.empty()
                            ? anyOf(targets)
                            : anyOf((isLast ? takers : givers)[types.front()]));
  // Data that has got one function far may do so for its relatives.
  const Driver &driver = drivers.all[other.driver];
  for (std::size_t i = 0; i < other.values.size(); ++i)
    for (std::size_t j = 0; j < old.arguments.size(); ++j) {
      const Argument &argument = driver.arguments[i];
      if (argument.hasContent() ? old.arguments[j].hasContent() && !oneIn(3)
                                : argument.kind == old.arguments[j].kind &&
                                      argument.name == old.arguments[j].name) {
        other.values[i] = call.values[j];
        break;
      }
    }
  call = std::move(other);
  return true;
}

void SequenceMutator::addCallsOf(const std::string &input) {
  const Sequence other = codec.decode(input);
  if (other.calls.empty())
    return;
  const bool isWhole = sequence.calls.empty() || oneIn(2);
  sequence.followsCapturedCall |= isWhole && other.followsCapturedCall;
  sequence.calls.insert(
      isWhole && oneIn(2) ? sequence.calls.begin() : sequence.calls.end(),
      isWhole ? other.calls.begin() : other.calls.end() - 1, other.calls.end());
}

/// Puts a stretch of another input's calls between these, or in place of the
/// last ones.
void SequenceMutator::splice() {
  constexpr std::size_t longest = 6;
  if (remembered.empty())
    return;
  const Sequence other = codec.decode(anyOf(remembered));
  if (other.calls.empty())
    return;
  const auto rest =
      std::span(other.calls).subspan(random() % other.calls.size());
  const auto taken = rest.first(1 + random() % std::min(rest.size(), longest));
  const std::size_t at = 1 + random() % sequence.calls.size();
  if (oneIn(2))
    sequence.calls.resize(at);
  sequence.calls.insert(callAt(at), taken.begin(), taken.end());
}

/// Most calls make few allocations, and the first ones of the others differ the
/// most.
void SequenceMutator::failAllocation() {
  constexpr unsigned mostBits = 11;
  for (Call &call : sequence.calls)
    call.failingAllocation = 0;
  std::size_t at =
      oneIn(2) ? sequence.calls.size() - 1 : random() % sequence.calls.size();
  // A second call has the first one's results to dispose of.
  if (oneIn(4)) {
    sequence.calls.insert(callAt(at), Call(sequence.calls[at]));
    ++at;
  }
  const unsigned bits = 1 + random() % (oneIn(2) ? 4 : mostBits);
  sequence.calls[at].failingAllocation = 1 + random() % (1U << bits);
  // What a failure leaves behind mostly shows when the object is released.
  const auto types = drivers.all[sequence.calls[at].driver].takenTypes();
  if (!types.empty() && !enders[types.front()].empty() && oneIn(2))
    sequence.calls.insert(callAt(at + 1),
                          plainCall(drivers, anyOf(enders[types.front()])));
}

/// Drops any call but the last.
void SequenceMutator::dropCall() {
  sequence.calls.erase(callAt(random() % (sequence.calls.size() - 1)));
}

void SequenceMutator::changeCalls() {
  const auto somewhere = [&] {
    return callAt(random() % sequence.calls.size());
  };
  const unsigned way = random() % 24;
  if ((way < 2 && addFollower()) || (way < 5 && addSetter()) ||
      (way < 12 && addCall()) || (way < 15 && replaceCall()))
    return;
  if (way < 17)
    addCallsOf(remembered.empty() || oneIn(2) ? anyOf(drivers.all).example
                                              : anyOf(remembered));
  else if (way < 19)
    splice();
  else if (way < 22)
    sequence.calls.erase(somewhere());
  else if (way < 23)
    sequence.calls.insert(somewhere(), Call(*somewhere()));
  else
    sequence.followsCapturedCall = !sequence.followsCapturedCall;
}

std::size_t SequenceMutator::mutate(std::span<std::uint8_t> buffer,
                                    std::size_t size, unsigned seed) {
  random.seed(seed);
  char *bytes = reinterpret_cast<char *>(buffer.data());
  codec.decode({bytes, size}, sequence);
  spareBytes = buffer.size() - size;
  // Little follows a failure, so few of an input's offspring keep it.
  if (!oneIn(4))
    for (Call &call : sequence.calls)
      call.failingAllocation = 0;
  mostlyChangesCounts = false;
  const std::size_t count = sequence.calls.size();
  if (!sequence.calls.empty() && oneIn(16)) {
    failAllocation();
    mostlyChangesCounts = true;
  } else if (!sequence.calls.empty() && (oneIn(3) || !changeValue())) {
    changeCalls();
    // Or sequences would only ever grow.
    if (random() % Sequence::mostCalls + 2 < sequence.calls.size())
      dropCall();
    // Some bugs take many calls of one function, and a shorter input is always
    // welcome.
    mostlyChangesCounts = sequence.calls.size() >= count && !oneIn(32);
  }

  const auto isTarget = [&](const Call &call) {
    return drivers.all[call.driver].isTarget;
  };
  while (sequence.calls.size() > Sequence::mostCalls ||
         std::ranges::none_of(sequence.calls, isTarget))
    if (sequence.calls.size() > Sequence::mostCalls)
      dropCall();
    else
      addCallsOf(drivers.all[anyOf(targets)].example);
  // Now and then beyond, so that a missing check is still seen.
  if (!oneIn(256))
    for (Call &call : sequence.calls)
      for (std::size_t i = 0; i < call.values.size(); ++i)
        if (const Argument &argument = drivers.all[call.driver].arguments[i];
            argument.usualMost &&
            numberOf(argument, call.values[i]) > *argument.usualMost)
          call.values[i] = valueOfNumber(random() % (*argument.usualMost + 1));
  const std::string input = codec.encode(sequence);
  return input.size() <= buffer.size() ? input.copy(bytes, input.size()) : size;
}

} // namespace invivo::synthesis
