#include "tools/worker/history.h"

#include "sandbox/synthesis/observer.h"
#include "tools/session/guest_call.h"

namespace invivo::worker {
namespace {

using namespace synthesis;
using Kind = Argument::Kind;
using Holder = Argument::Holder;

class GuestReader : public GuestCall {
public:
  using GuestCall::GuestCall;

  std::string readUpTo(Address start, std::uint64_t size) const {
    const AddressRange range = extentOf(start).range;
    return range.contains(start)
               ? read({start, start + std::min(size, range.end - start)})
               : "";
  }

  std::uint64_t readWord(Address at) const {
    std::uint64_t word = 0;
    readUpTo(at, sizeof word)
        .copy(reinterpret_cast<char *>(&word), sizeof word);
    return word;
  }
};

class CallReader : GuestReader {
public:
  CallReader(const Session &session, Driver &driver,
             const sandbox::ObservedFrame &frame)
      : GuestReader(session), driver(driver), frame(frame) {}

  Value valueOf(std::size_t index) const {
    Argument &argument = driver.arguments[index];
    const bool isNumber =
        (argument.kind == Kind::Number && argument.holder == Holder::None) ||
        argument.kind == Kind::Length || argument.kind == Kind::End ||
        argument.kind == Kind::Descriptor || argument.kind == Kind::Record;
    if (!isNumber && argument.holder <= Holder::Pointer &&
        frame.word(argument.location) == 0) {
      argument.mayBeNull = true;
      return {Value::null};
    }
    const std::uint64_t word = wordOf(argument);
    switch (argument.kind) {
    case Kind::Number:
      // Flags are seldom one of the named values.
      if (numberOf(argument, valueOfNumber(word)) !=
          argument.format.rawOf(argument.format.numberOf(word)))
        argument.valueNames.clear();
      return valueOfNumber(word);
    case Kind::Output:
      return valueOfNumber(
          std::min(sizeOf(index).value_or(largestOutput) / argument.elementSize,
                   largestOutput));
    case Kind::Buffer:
    case Kind::String:
      return {0, bytesOf(index)};
    case Kind::File: {
      const std::string path = readString(word).value_or("");
      const auto content = readFile(path);
      return content ? Value{0, *content}
                     : Value{Value::pathOnly, Path(path).filename()};
    }
    case Kind::Stream:
      return {0, readStream(word).value_or("")};
    case Kind::Descriptor:
      return {0, readDescriptor(static_cast<int>(word)).value_or("")};
    default:
      return {};
    }
  }

  Address objectOf(const Argument &argument) const { return wordOf(argument); }

  bool pointsToBlock(const Argument &argument) const {
    const Extent held = extentOf(wordOf(argument));
    return held.isObject && held.range.begin == wordOf(argument);
  }

private:
  /// The number, or the start of the elements.
  std::uint64_t wordOf(const Argument &argument) const {
    const std::uint64_t word =
        frame.word(argument.holder == Holder::StringView ? argument.secondHalf
                                                         : argument.location);
    return argument.holder >= Holder::Pointer &&
                   argument.holder <= Holder::Vector
               ? readWord(word)
               : word;
  }

  /// In bytes, as the call gives it.
  std::optional<std::uint64_t> sizeOf(std::size_t index) const {
    const Argument &argument = driver.arguments[index];
    const std::uint64_t first = frame.word(argument.location);
    if (argument.holder == Holder::Vector)
      return readWord(first + sizeof(Address)) - wordOf(argument);
    if (argument.holder > Holder::Pointer)
      return argument.elementSize * (argument.holder == Holder::String
                                         ? readWord(first + sizeof(Address))
                                     : argument.holder == Holder::Span
                                         ? frame.word(argument.secondHalf)
                                         : first);
    const auto limit =
        std::ranges::find(driver.arguments, index, &Argument::measured);
    if (limit == driver.arguments.end())
      return std::nullopt;
    if (limit->kind == Kind::End)
      return wordOf(*limit) - wordOf(argument);
    // A negative length stands for that of a string.
    const Wide length = limit->format.numberOf(wordOf(*limit));
    return length < 0 || length > maxInputSize
               ? std::nullopt
               : std::optional<std::uint64_t>(length * limit->elementSize);
  }

  std::string bytesOf(std::size_t index) const {
    const Argument &argument = driver.arguments[index];
    if (const auto size = sizeOf(index); size || argument.size != 0)
      return readUpTo(wordOf(argument), size.value_or(argument.size));
    return readString(wordOf(argument), argument.elementSize).value_or("");
  }

  Driver &driver;
  const sandbox::ObservedFrame &frame;
};

class HistoryRecorder {
public:
  HistoryRecorder(Session &session, bool followsObjects)
      : session(session), followsObjects(followsObjects) {}

  History run() && {
    sandbox::setObserver(session.linked.code.callees,
                         std::bind_front(&HistoryRecorder::observe, this));
    // The host's locals can only be read on the real stack.
    const auto usesFakeStack = std::exchange(session.usesFakeStack, 0);
    session.runFromStart();
    session.usesFakeStack = usesFakeStack;
    sandbox::setObserver(session.linked.code.callees, {});
    // Those were taken for outputs, but bring an object.
    for (const auto &[slot, isFull] : isAlwaysFull)
      slot->kind = isFull ? Kind::Object : Kind::Storage;
    return std::move(history);
  }

private:
  /// The driver for this call's key, if the function has one for each form.
  std::uint32_t formOfCall(std::uint32_t first,
                           const sandbox::ObservedFrame &frame) const {
    const std::vector<Driver> &all = session.drivers.all;
    if (all[first].keyPosition == none)
      return first;
    for (std::uint32_t index = first; index < all.size(); ++index) {
      if (all[index].id != all[first].id)
        continue;
      const Argument &key = all[index].arguments[all[index].keyPosition];
      const std::uint64_t word =
          key.format.rawOf(key.format.numberOf(frame.word(key.location)));
      if (numberOf(key, valueOfNumber(word)) == word)
        return index;
    }
    return none;
  }

  void observe(std::uint32_t callee, const sandbox::ObservedFrame &frame) {
    constexpr std::size_t mostCalls = 1 << 16;
    constexpr std::uint64_t mostBytes = 256 * megabyte;
    const std::uint32_t index = formOfCall(callee, frame);
    if (index == none || history.size() == mostCalls || bytes > mostBytes ||
        sandbox::isWithinWatchedCall(frame))
      return;
    Driver &driver = session.drivers.all[index];
    HostCall &made = history.emplace_back(HostCall{{index}});
    const CallReader reader(session, driver, frame);
    for (std::size_t i = 0; i < driver.arguments.size(); ++i) {
      bytes += made.call.values.emplace_back(reader.valueOf(i)).bytes.size();
      Argument &argument = driver.arguments[i];
      made.objects.push_back(argument.kind == Kind::Object &&
                                     made.call.values[i].choice != Value::null
                                 ? numberAt(reader.objectOf(argument))
                                 : none);
      if (argument.kind == Kind::Storage &&
          argument.holder == Holder::Pointer && argument.type != none)
        isAlwaysFull.try_emplace(&argument, true).first->second &=
            reader.pointsToBlock(argument);
    }
    if (followsObjects)
      awaitObjects(driver, frame);
  }

  /// The objects that the latest call gives.
  void awaitObjects(const Driver &driver, const sandbox::ObservedFrame &frame) {
    std::vector<std::pair<std::size_t, Address>> slots;
    for (std::size_t i = 0; i < driver.arguments.size(); ++i) {
      const Argument &argument = driver.arguments[i];
      const Address address = frame.word(argument.location);
      if (argument.kind != Kind::Storage || argument.type == none ||
          address == 0)
        continue;
      if (argument.holder == Holder::Pointer)
        slots.emplace_back(i, address);
      else
        history.back().objects[i] = renumber(address);
    }
    // C++ may throw, so it is only watched where that is needed.
    if (driver.id.linkageName.starts_with("_Z") && slots.empty() &&
        driver.resultType == none)
      return;
    sandbox::watchReturn(frame, [this, slots, &driver, at = history.size() - 1](
                                    std::uint64_t result) {
      if (driver.hasFailed(result))
        history[at].failure = result;
      if (driver.resultType != none)
        history[at].result = renumber(result);
      for (const auto &[index, slot] : slots)
        history[at].objects[index] =
            renumber(GuestReader(session).readWord(slot));
    });
  }

  std::uint32_t renumber(Address address) {
    return address == 0 ? none : numbers[address] = objectCount++;
  }

  std::uint32_t numberAt(Address address) {
    return numbers.contains(address) ? numbers[address] : renumber(address);
  }

  Session &session;
  const bool followsObjects;
  History history;
  std::uint64_t bytes = 0;
  std::map<Argument *, bool> isAlwaysFull;
  std::map<Address, std::uint32_t> numbers;
  std::uint32_t objectCount = 0;
};

} // namespace

History recordHistory(Session &session, bool followsObjects) {
  return HistoryRecorder(session, followsObjects).run();
}

} // namespace invivo::worker
