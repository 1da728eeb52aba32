#include "tools/worker/synthesis/doubts.h"

#include "capture/collector/function_names.h"
#include "sandbox/guest/signals.h"
#include "tools/worker/reproducer.h"
#include "tools/worker/verdict.h"

#include <llvm/Support/ConvertUTF.h>

namespace invivo::worker {
namespace {

using namespace synthesis;
using sandbox::Ending;
using sandbox::execution;
using sandbox::Fault;
using Kind = Argument::Kind;
using Source = LiveObject::Source;

/// One argument of a call that was made.
struct Passed {
  const Driver &driver;
  const Argument &argument;
  /// In the sequence, and among the call's arguments.
  std::size_t position;
  std::size_t index;
  GivenValue given;

  std::string name() const {
    return fmt::format("'{}' of '{}'", argument.name, driver.function);
  }
};

bool isValidText(std::string_view bytes) {
  const auto *start = reinterpret_cast<const llvm::UTF8 *>(bytes.data());
  return llvm::isLegalUTF8String(&start, start + bytes.size());
}

std::string inAscii(std::string_view bytes) {
  std::string text(bytes);
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte > 0x7f; }, 'a');
  return text;
}

/// Keeps what it needs of the execution, as it may make others.
class Judge {
public:
  Judge(const Session &session, const Finding &finding)
      : drivers(session.drivers), sequence(session.sequence),
        transcript(session.caller->transcript), finding(finding),
        isCorruption(isMemoryError(finding)), isAssertion(hasFailedAssertion()),
        block(session.sandbox.diagnose().block) {
    for (const MadeCall &call : transcript.calls) {
      const Driver &driver = driverOf(call);
      for (std::size_t i = 0; i < driver.arguments.size(); ++i)
        passed.push_back({driver, driver.arguments[i], call.position, i,
                          transcript.valuesOf(call, driver)[i]});
    }
  }

  std::string byCalls() const {
    if (transcript.calls.empty())
      return "it comes before the first synthesized call";
    for (const auto rule : {&Judge::byInvention, &Judge::byArguments,
                            &Judge::byObjects, &Judge::byCallers})
      if (std::string doubt = (this->*rule)(); !doubt.empty())
        return doubt;
    return {};
  }

  std::string byExperiments(Session &session) const {
    for (const auto rule : {&Judge::byNumbers, &Judge::byData})
      if (std::string doubt = (this->*rule)(session); !doubt.empty())
        return doubt;
    return {};
  }

private:
  const Driver &driverOf(const MadeCall &call) const {
    return drivers.all[sequence.calls[call.position].driver];
  }
  const Value &valueOf(const Passed &one) const {
    return sequence.calls[one.position].values[one.index];
  }
  bool isAtFault(const Passed &one) const {
    return block && one.given.block.begin == block->range.begin;
  }
  bool isOfLastCall(const Passed &one) const {
    return one.position == transcript.calls.back().position;
  }

  std::vector<std::uint32_t> objectsOf(const MadeCall &call) const {
    std::vector<std::uint32_t> objects;
    for (const Passed &one : passed)
      if (one.position == call.position && one.argument.kind == Kind::Object &&
          !one.given.isNull)
        objects.push_back(one.given.object);
    return objects;
  }

  std::string byInvention() const {
    for (const Passed &one : passed)
      if (one.argument.isInvented() && !one.given.isNull &&
          (one.argument.kind == Kind::Record || !transcript.fillings.empty() ||
           isAtFault(one) || !isCorruption))
        return fmt::format("it depends on an invented object for {}, which no "
                           "real one need resemble",
                           one.name());
    return {};
  }

  std::string byArguments() const {
    for (const Passed &one : passed) {
      const Argument &argument = one.argument;
      if (one.given.isNull) {
        if (!isCorruption)
          return fmt::format("it needs a null pointer for {}", one.name());
      } else if (argument.kind == Kind::Callback) {
        if (one.given.object != none || transcript.hasCalledBack)
          return fmt::format("the callback for {} may not do what is expected",
                             one.name());
      } else if (argument.kind == Kind::Context) {
        if (isAtFault(one) ||
            std::ranges::count(one.driver.arguments, Kind::Callback,
                               &Argument::kind) == 0)
          return fmt::format("nothing says what {} has to point to",
                             one.name());
      } else if (argument.kind == Kind::Strings &&
                 (isAtFault(one) || !isCorruption)) {
        return fmt::format("nothing says how many strings {} needs",
                           one.name());
      } else if (isAtFault(one) && argument.kind != Kind::Object) {
        if (std::string doubt = byOwnBlock(one); !doubt.empty())
          return doubt;
      }
    }
    return {};
  }

  /// The fault is at a block that the driver made.
  std::string byOwnBlock(const Passed &one) const {
    const Argument &argument = one.argument;
    if (finding.kind != "heap-buffer-overflow")
      return fmt::format("{} may have to be allocated in another way",
                         one.name());
    const bool hasLength = argument.holder > Argument::Holder::Pointer ||
                           std::ranges::count(one.driver.arguments, one.index,
                                              &Argument::measured) > 0;
    const bool isWrite = execution.fault.access == sandbox::Access::Write;
    if (argument.isGuess ||
        (argument.kind == Kind::Storage && argument.type == none) ||
        (argument.kind == Kind::String && isWrite && !hasLength))
      return fmt::format("it goes beyond {}, whose size is only assumed",
                         one.name());
    if (argument.kind == Kind::Buffer && one.given.block.size() == 0)
      return fmt::format("{} may have to be more than empty", one.name());
    return {};
  }

  /// `from` is where following fields from `object` ends, or `object` itself.
  std::uint32_t startOf(std::uint32_t object, std::uint32_t from) const {
    while (!isSame(object, from) &&
           transcript.objects[object].source == Source::Link)
      object = transcript.objects[object].parent;
    return object;
  }
  bool isSame(std::uint32_t one, std::uint32_t other) const {
    return one != none && other != none &&
           transcript.objects[one].address == transcript.objects[other].address;
  }

  /// A caller may stay with an object, go on to what it has just been given, or
  /// go back to where that came from.
  bool follows(std::uint32_t object, std::size_t call) const {
    const auto before = objectsOf(transcript.calls[call - 1]);
    const std::uint32_t previous = before.empty() ? none : before.front();
    const std::uint32_t start = startOf(object, previous);
    const LiveObject &first = transcript.objects[start];
    if (isSame(start, previous) ||
        (first.source == Source::Call && first.index + 1 == call))
      return true;
    for (std::uint32_t at = previous;
         at != none && transcript.objects[at].source == Source::Call;)
      if (at = transcript.objects[at].parent; isSame(at, object))
        return true;
    return false;
  }

  std::string byObjects() const {
    bool hasObjects = false;
    for (std::size_t i = 0; i < transcript.calls.size(); ++i) {
      const Driver &driver = driverOf(transcript.calls[i]);
      const auto objects = objectsOf(transcript.calls[i]);
      if (objects.size() > 1)
        return fmt::format(
            "'{}' gets several objects, which may have to belong "
            "together",
            driver.function);
      if (i > 0 &&
          (objects.empty() ? hasObjects : !follows(objects.front(), i)))
        return fmt::format("it needs calls on different objects, and '{}' may "
                           "not be allowed after '{}'",
                           driver.function,
                           driverOf(transcript.calls[i - 1]).function);
      hasObjects |= !objects.empty();
      if (!objects.empty() && drivers.isWithinLibrary &&
          transcript.objects[startOf(objects.front(), none)].source ==
              Source::Root)
        return fmt::format("its object is from a call of '{}' that the library "
                           "made in the middle of its work",
                           qualifiedName(drivers.captured.linkageName));
    }
    return {};
  }

  std::string byCallers() const {
    for (const MadeCall &call : transcript.calls) {
      const Driver &driver = driverOf(call);
      const bool isLast = &call == &transcript.calls.back();
      if (isLast ? driver.usage != Usage::Outer : driver.usage == Usage::Inner)
        return fmt::format("the library itself calls '{0}', and may rule this "
                           "out first; if it is for any caller, give "
                           "--synthesize {0}",
                           driver.function);
    }
    return {};
  }

  Sequence with(const Passed &one, Value value) const {
    Sequence changed = sequence;
    changed.calls[one.position].values[one.index] = std::move(value);
    return changed;
  }

  /// A function that checks a number turns down those far out of range too.
  std::string byNumbers(Session &session) const {
    for (const Passed &one : passed) {
      const Argument &argument = one.argument;
      if (argument.kind != Kind::Number || one.given.isNull)
        continue;
      const bool isFree = argument.valueNames.empty();
      const auto isHarmless = [&](std::int64_t number) {
        return !recursIn(session, with(one, valueOfNumber(number)), finding);
      };
      const std::vector<std::int64_t> usual =
          isFree ? std::vector<std::int64_t>{0, 1, 2} : argument.values;
      if (std::ranges::none_of(usual, isHarmless))
        continue;
      if (!isCorruption)
        return fmt::format("it needs a value of {} that may not be allowed",
                           one.name());
      if (std::ranges::any_of(passed, [&](const Passed &other) {
            return other.position == one.position && isAtFault(other);
          }))
        return fmt::format("{} may bear on the size of another argument",
                           one.name());
      if (!isFree)
        continue;
      for (const std::int64_t far : {-4099, -3, 67, 4099, 1 << 20})
        if (session.run(with(one, valueOfNumber(far))).ending ==
                Ending::Faulted &&
            execution.fault.kind != Fault::OutOfMemory &&
            execution.fault.kind != Fault::Timeout)
          return fmt::format("nothing checks {}, so the caller may have to",
                             one.name());
    }
    return {};
  }

  bool isReachedByFields(std::uint32_t object) const {
    for (; object != none; object = transcript.objects[object].parent)
      if (transcript.objects[object].source == Source::Link)
        return true;
    return false;
  }

  /// Those other than the calls that only lead to the last one's object.
  std::size_t countActions() const {
    std::size_t count = transcript.calls.size();
    const auto objects = objectsOf(transcript.calls.back());
    for (std::uint32_t at = objects.empty() ? none : objects.front();
         at != none; at = transcript.objects[at].parent)
      count -= transcript.objects[at].source == Source::Call ? 1 : 0;
    return count;
  }

  template <class Test> Sequence withPlain(Test isChosen) const {
    Sequence changed = sequence;
    for (const Passed &one : passed)
      if (isChosen(one) && !one.given.isNull)
        changed.calls[one.position].values[one.index] =
            plainValue(one.argument);
    return changed;
  }

  std::string byData(Session &session) const {
    const std::string &function = driverOf(transcript.calls.back()).function;
    const auto recurs = [&](const Sequence &changed) {
      return changed == sequence || recursIn(session, changed, finding);
    };
    bool hasBytes = false;
    for (const Passed &one : passed) {
      if (!one.argument.hasContent() || one.given.isNull)
        continue;
      const std::string_view content = contentOf(one.argument, valueOf(one));
      const bool isText = one.argument.kind == Kind::String;
      if (content.empty() && !isCorruption &&
          !recurs(with(one, plainValue(one.argument))))
        return fmt::format("{} may have to be more than empty", one.name());
      if (isText && one.argument.elementSize == 1 && !isValidText(content) &&
          !recurs(with(one, {0, inAscii(content)})))
        return fmt::format("{} may have to be valid UTF-8", one.name());
      hasBytes |= isOfLastCall(one) && !isText;
    }
    if (!isCorruption && recurs(withPlain([&](const Passed &one) {
          return isOfLastCall(one) && one.argument.hasContent();
        })))
      return fmt::format("no data of its own leads '{}' to it, so the call may "
                         "not be allowed in that state",
                         function);
    const auto objects = objectsOf(transcript.calls.back());
    if (!objects.empty() && isReachedByFields(objects.front()) &&
        (countActions() > 1 || recurs(withPlain([&](const Passed &one) {
           return isOfLastCall(one) && one.argument.kind != Kind::Object;
         }))))
      return fmt::format("'{}' gets a part of another object, which may not be "
                         "meant for it",
                         function);
    for (const Passed &one : passed)
      if (one.argument.hasContent() && isAtFault(one) && !isOfLastCall(one) &&
          recurs(with(one, plainValue(one.argument))))
        return fmt::format("it goes beyond {} whatever that holds, so that may "
                           "need more room",
                           one.name());
    if (isAssertion && (!hasBytes || finding.function.starts_with(function)))
      return fmt::format("the assertion may state what '{}' requires",
                         function);
    if (countActions() == 1 && recurs(withPlain([](const Passed &one) {
          return one.argument.kind != Kind::Object;
        })))
      return fmt::format("'{}' has it with trivial arguments, so the call may "
                         "not be allowed in that state",
                         function);
    return {};
  }

  const Drivers &drivers;
  const Sequence sequence;
  const Transcript transcript;
  const Finding &finding;
  const bool isCorruption;
  const bool isAssertion;
  const std::optional<sandbox::BlockInfo> block;
  std::vector<Passed> passed;
};

} // namespace

bool recursIn(Session &session, const Sequence &sequence,
              const Finding &model) {
  if (model.isUndefined())
    return Reproducer(session)
        .findLike(model, session.codec->encode(sequence))
        .has_value();
  session.run(sequence);
  const auto again = identifyFault(session);
  // Where the time runs out is chance.
  return again && (model.kind == "timeout" ? again->kind == model.kind
                                           : again->id == model.id);
}

std::string doubtFromCalls(const Session &session, const Finding &finding) {
  return Judge(session, finding).byCalls();
}

std::string doubtFromSequence(Session &session, const Finding &finding) {
  const Judge judge(session, finding);
  std::string doubt = judge.byCalls();
  if (!doubt.empty())
    return doubt;
  // Only a timeout needs all of the time, and its variants need not.
  const std::uint64_t given = sandbox::timeoutMicroseconds;
  if (finding.kind == "timeout")
    session.setTimeout(true);
  doubt = judge.byExperiments(session);
  sandbox::timeoutMicroseconds = given;
  return doubt;
}

} // namespace invivo::worker
