#include "sandbox/synthesis/caller.h"

#include "sandbox/kernel/files/nodes.h"
#include "sandbox/memory/callbacks.h"
#include "sandbox/memory/invented.h"

#include <cstring>
#include <fcntl.h>

namespace invivo::sandbox {
namespace {

using namespace synthesis;
using Kind = Argument::Kind;
using Holder = Argument::Holder;

constexpr std::uint64_t contextSize = 256;
/// libstdc++ counts on any string having room for a short one.
constexpr std::uint64_t leastStringCapacity = 16;

/// Zeroed beyond the bytes. It begins at 0 if there is no room.
AddressRange makeBlock(std::string_view bytes, std::uint64_t size,
                       Family family = Family::Malloc) {
  size = std::max<std::uint64_t>(size, bytes.size());
  const Address start = heap.allocateForDriver(size, family);
  if (start != 0)
    bytes.copy(pointerAt<char>(start), bytes.size());
  return {start, start + size};
}

Address makeString(std::string_view text) {
  return makeBlock(text, text.size() + 1).begin;
}

AddressRange makeWords(std::span<const std::uint64_t> words) {
  return makeBlock(
      {reinterpret_cast<const char *>(words.data()), words.size_bytes()}, 0);
}

AddressRange makeStrings(std::string_view bytes) {
  constexpr std::size_t mostStrings = 64;
  std::vector<Address> strings;
  while (!bytes.empty() && strings.size() < mostStrings) {
    const std::string_view one = bytes.substr(0, bytes.find('\0'));
    strings.push_back(makeString(one));
    bytes.remove_prefix(std::min(one.size() + 1, bytes.size()));
  }
  // Two, as some take pairs.
  strings.resize(strings.size() + 2);
  return makeWords(strings);
}

std::uint64_t *wordAt(DriverWords &words, Location location) {
  return location.kind == Location::Kind::Register
             ? &words.integers.at(location.index)
         : location.kind == Location::Kind::Stack
             ? &words.stack.at(location.index / sizeof(Address))
             : &words.vectors.at(location.index);
}

/// Of a block's content, in bytes.
std::uint64_t sizeOf(const Driver &driver, const synthesis::Call &call,
                     std::size_t index) {
  const Argument &argument = driver.arguments[index];
  const Value &value = call.values[index];
  if (isNull(argument, value))
    return 0;
  return argument.kind == Kind::Output
             ? numberOf(argument, value) * argument.elementSize
             : contentOf(argument, value).size();
}

} // namespace

Caller::Caller(Sandbox &sandbox, const Drivers &drivers,
               std::vector<Address> entries)
    : objects(drivers, transcript.objects), sandbox(sandbox), drivers(drivers),
      entries(std::move(entries)) {}

Caller::Outcome Caller::chooseObject(const Argument &argument,
                                     const Value &value, GivenValue &given) {
  given.object = objects.choose(argument, value.choice, passed);
  if (given.object == none) {
    // Without its first object, a call would do nothing.
    given.isNull = argument.mayBeNull && !passed.empty();
    return given.isNull ? Outcome::Ready : Outcome::LeftOut;
  }
  given.word = objects.addressAs(given.object, argument.type);
  passed.push_back(given.object);
  return Outcome::Ready;
}

bool Caller::makeFile(const Argument &argument, const Value &value,
                      GivenValue &given) {
  const std::string path = pathOfValue(&given - transcript.values.data());
  Node &file = makeNode(S_IFREG | 0644);
  file.content = value.bytes;
  file.status.size = value.bytes.size();
  setEntry(*fileSystem->root, keep(std::string_view(path).substr(1)), &file);
  given.word = makeString(path);
  if (argument.kind == Kind::File || given.word == 0)
    return given.word != 0;
  const bool isStream = argument.kind == Kind::Stream;
  const Address open =
      sandbox.nativeSymbols().exported(isStream ? "fopen" : "open");
  if (!sandbox.callNext(open, given.word, isStream ? makeString("r+") : O_RDWR))
    return false;
  given.word = continuation.result;
  return isStream ? given.word != 0 : static_cast<int>(given.word) >= 0;
}

bool Caller::makeValue(const Argument &argument, const Value &value,
                       GivenValue &given) {
  const std::string_view content = contentOf(argument, value);
  const bool isOfContainer =
      argument.holder == Holder::String || argument.holder == Holder::Vector;
  const Family family = isOfContainer ? Family::New : Family::Malloc;
  switch (argument.kind) {
  case Kind::Number:
    given.word = numberOf(argument, value);
    return true;
  case Kind::Callback:
  case Kind::Context:
    if (value.choice > 0)
      given.object = objects.choose(argument, value.choice - 1);
    if (given.object != none || argument.kind == Kind::Callback) {
      given.word = given.object == none
                       ? makeCallback(answersOf(argument, value))
                       : transcript.objects[given.object].address;
      return true;
    }
    given.block = makeBlock({}, contextSize);
    break;
  case Kind::Invented: {
    const std::uint64_t size = std::max(argument.size, inventedSize);
    const Address start = invented.create(size, value.bytes);
    given.block = {start, start + size};
    break;
  }
  case Kind::Storage:
    // A constructor's object is for a destructor to delete.
    given.block = makeBlock({}, argument.size,
                            argument.name == "this" ? Family::New : family);
    break;
  case Kind::Output:
    given.block =
        makeBlock({}, std::max(argument.size, numberOf(argument, value) *
                                                  argument.elementSize));
    break;
  case Kind::Strings:
    given.block = makeStrings(content);
    break;
  case Kind::File:
  case Kind::Stream:
  case Kind::Descriptor:
    if (argument.kind != Kind::File || value.choice != Value::pathOnly)
      return makeFile(argument, value, given);
    [[fallthrough]];
  case Kind::String:
    given.block = makeBlock(
        content,
        std::max(content.size(), isOfContainer ? leastStringCapacity : 0) +
            argument.elementSize,
        family);
    break;
  case Kind::Buffer:
  case Kind::Record:
    given.block = makeBlock(content, argument.size, family);
    break;
  case Kind::Object:
  case Kind::Length:
  case Kind::End:
    return true;
  }
  given.word = given.block.begin;
  return given.word != 0;
}

bool Caller::pass(const Argument &argument, const Value &value,
                  GivenValue &given) {
  std::uint64_t *first = wordAt(words, argument.location);
  const auto passTwo = [&](std::uint64_t low, std::uint64_t high) {
    *first = low;
    if (argument.location.kind == Location::Kind::Stack)
      first[1] = high;
    else if (argument.secondHalf.kind != Location::Kind::Unknown)
      *wordAt(words, argument.secondHalf) = high;
    return true;
  };
  const auto passAddressOf = [&](std::initializer_list<std::uint64_t> held) {
    const AddressRange block = makeWords(held);
    if (given.block.begin == 0)
      given.block = block;
    return (*first = block.begin) != 0;
  };
  const Address start = given.word;
  const std::uint64_t size = contentOf(argument, value).size();
  if (argument.kind == Kind::Record) {
    std::array<std::uint64_t, 2> halves{};
    const bool isOnStack = argument.location.kind == Location::Kind::Stack;
    std::memcpy(isOnStack ? first : halves.data(), pointerAt(start),
                isOnStack ? argument.size
                          : std::min(argument.size, sizeof halves));
    return isOnStack || passTwo(halves[0], halves[1]);
  }
  switch (given.isNull || argument.kind == Kind::Storage ? Holder::None
                                                         : argument.holder) {
  case Holder::None:
    *first = given.word;
    break;
  case Holder::Pointer:
    return passAddressOf({given.word});
  case Holder::String:
    return passAddressOf({start, size, given.block.size() - 1, 0});
  case Holder::Vector:
    return passAddressOf({start, start + size, start + size});
  case Holder::StringView:
    return passTwo(size / argument.elementSize, start);
  case Holder::Span:
    return passTwo(start, size / argument.elementSize);
  }
  return true;
}

Caller::Outcome Caller::prepare(const synthesis::Call &call) {
  const Driver &driver = drivers.all[call.driver];
  const std::size_t count = driver.arguments.size();
  const auto given = std::span(transcript.values).last(count);
  passed.clear();
  for (std::size_t i = 0; i < count; ++i) {
    const Argument &argument = driver.arguments[i];
    given[i].isNull = isNull(argument, call.values[i]);
    if (argument.kind == Kind::Object && !given[i].isNull &&
        chooseObject(argument, call.values[i], given[i]) != Outcome::Ready)
      return Outcome::LeftOut;
    if (argument.kind == Kind::Length &&
        sizeOf(driver, call, argument.measured) / argument.elementSize >
            argument.format.most())
      return Outcome::LeftOut;
  }
  for (std::size_t i = 0; i < count; ++i)
    if (!given[i].isNull &&
        !makeValue(driver.arguments[i], call.values[i], given[i]))
      return Outcome::Failed;
  words = {};
  for (std::size_t i = 0; i < count; ++i) {
    const Argument &argument = driver.arguments[i];
    if (argument.kind == Kind::Length)
      given[i].word =
          sizeOf(driver, call, argument.measured) / argument.elementSize;
    else if (argument.kind == Kind::End)
      given[i].word = given[argument.measured].word +
                      sizeOf(driver, call, argument.measured);
    if (!pass(argument, call.values[i], given[i]))
      return Outcome::Failed;
  }
  return Outcome::Ready;
}

bool Caller::takeResults(const Driver &driver) {
  MadeCall &made = transcript.calls.back();
  const auto given = std::span(transcript.values).last(driver.arguments.size());
  std::uint32_t parent = passed.empty() ? none : passed.front();
  made.word = continuation.result;
  made.hasFailed = driver.hasFailed(made.word);
  bool isSafe = !driver.isLast;
  for (std::size_t i = 0; i < given.size(); ++i)
    if (const Argument &argument = driver.arguments[i];
        argument.kind == Kind::Object && !given[i].isNull) {
      isSafe &= objects.noteUse(given[i].object, argument.fate, passed.front());
      // An object that replaces a released one must not go with it.
      if (given[i].object == parent && argument.fate != Fate::Stays)
        parent = none;
    }
  const auto add = [&](Address address, std::uint32_t type) {
    return objects.add({address, type, LiveObject::Source::Call,
                        static_cast<std::uint32_t>(transcript.calls.size() - 1),
                        0, parent},
                       passed);
  };
  for (std::size_t i = 0; i < given.size(); ++i)
    if (const Argument &argument = driver.arguments[i];
        argument.kind == Kind::Storage && argument.type != none &&
        !given[i].isNull && !made.hasFailed)
      given[i].object = add(argument.holder == Holder::Pointer
                                ? *pointerAt<Address>(given[i].word)
                                : given[i].word,
                            argument.type);
  if (driver.resultType != none)
    made.result = add(continuation.result, driver.resultType);
  return isSafe;
}

bool Caller::makeCall(const synthesis::Call &call) {
  // One failure is enough for an execution.
  const bool mayFail =
      call.failingAllocation != 0 && heap.failingAllocation == 0;
  if (mayFail)
    heap.failingAllocation = heap.allocationCount() + call.failingAllocation;
  const bool hasReturned =
      sandbox.callNext(entries[call.driver], addressOf(&words), 0);
  if (mayFail && heap.hasFailedAllocation())
    transcript.calls.back().hasLackedMemory = true;
  else if (mayFail)
    heap.failingAllocation = 0;
  return hasReturned;
}

const Execution &Caller::run(const Sequence &sequence) {
  transcript.calls.clear();
  transcript.values.clear();
  resetCallbacks();
  bool goesOn = sandbox.beginCalls(sequence.followsCapturedCall);
  objects.start(sequence.followsCapturedCall, continuation.result);
  bool hasLackedMemory = false;
  for (std::uint32_t i = 0; goesOn && i < sequence.calls.size(); ++i) {
    if (beforeCall)
      beforeCall(i);
    const synthesis::Call &call = sequence.calls[i];
    // Whether or not the call has said so, its objects may be unfit for use.
    if (hasLackedMemory && !drivers.all[call.driver].endsItsObject())
      continue;
    const auto first = static_cast<std::uint32_t>(transcript.values.size());
    transcript.values.resize(first + call.values.size());
    const Outcome outcome = prepare(call);
    if (outcome == Outcome::Failed) {
      execution.ending = Ending::Abandoned;
      break;
    }
    if (outcome == Outcome::LeftOut) {
      transcript.values.resize(first);
      continue;
    }
    transcript.calls.push_back({i, first, heap.allocationCount()});
    goesOn = makeCall(call) && takeResults(drivers.all[call.driver]);
    hasLackedMemory |= transcript.calls.back().hasLackedMemory;
  }
  transcript.fillings.assign(invented.fillings().begin(),
                             invented.fillings().end());
  transcript.hasCalledBack = invented.hasCalledBack;
  return execution;
}

} // namespace invivo::sandbox
