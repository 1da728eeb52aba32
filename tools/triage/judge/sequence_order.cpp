// Faults that come of which calls invivo chose to make, and on which objects.
#include "capture/collector/code/function_names.h"
#include "tools/triage/judge/sequence_crash.h"
#include "typesys/support/names.h"
#include "typesys/support/words.h"

namespace invivo::worker {
namespace {

using namespace synthesis;
using Kind = Argument::Kind;
using Source = LiveObject::Source;

bool isSame(const Transcript &transcript, std::uint32_t one,
            std::uint32_t other) {
  return one != none && other != none &&
         transcript.objects[one].address == transcript.objects[other].address;
}

/// The object whose fields lead to it, going back no further than `limit`.
std::uint32_t startOf(const Transcript &transcript, std::uint32_t object,
                      std::uint32_t limit = none) {
  while (!isSame(transcript, object, limit) &&
         transcript.objects[object].source == Source::Link)
    object = transcript.objects[object].parent;
  return object;
}

/// A caller may stay with an object, go on to what it has just been given, or
/// go back to where that came from.
bool follows(const SequenceCrash &crash, std::uint32_t object,
             std::size_t call) {
  const Transcript &transcript = crash.transcript;
  const std::uint32_t previous = crash.subjectOf(transcript.calls[call - 1]);
  const std::uint32_t start = startOf(transcript, object, previous);
  const LiveObject &first = transcript.objects[start];
  if (isSame(transcript, start, previous) ||
      (first.source == Source::Call && first.index + 1 == call))
    return true;
  for (std::uint32_t at = previous;
       at != none && transcript.objects[at].source == Source::Call;)
    if (at = transcript.objects[at].parent; isSame(transcript, at, object))
      return true;
  return false;
}

/// Each is a global, or has been made with no other, and no two have one type.
/// Then none can belong to another than the one that it is with.
bool areIndependent(const SequenceCrash &crash,
                    const std::vector<const Passed *> &objects) {
  std::set<std::uint32_t> types;
  return std::ranges::all_of(objects, [&](const Passed *one) {
    const LiveObject &object = crash.transcript.objects[one->given.object];
    return types.insert(object.type).second &&
           (object.source == Source::Root
                ? crash.drivers.roots[object.index].kind == Root::Kind::Global
                : object.source == Source::Call && object.parent == none);
  });
}

/// Whether calls bring several objects together as a caller may, and the data
/// are what is wrong.
bool isFairPairing(SequenceCrash &crash) {
  bool isPaired = false;
  bool isReal = true;
  for (const MadeCall &call : crash.transcript.calls) {
    const auto objects = crash.objectsOf(call);
    if (objects.size() < 2)
      continue;
    isPaired = true;
    // A history does not show whose field an object is.
    if (crash.hasPrecedent(call, &Circumstances::pairing) &&
        std::ranges::none_of(objects, [&](const Passed *one) {
          return crash.transcript.objects[one->given.object].source ==
                 Source::Link;
        }))
      continue;
    isReal = false;
    if (!areIndependent(crash, objects))
      return false;
  }
  // Moving between objects can leave one with what another has freed.
  if (!isPaired || (crash.isOnFreedBlock() && !crash.isInOwnMemory))
    return false;
  if (isReal)
    return crash.isOnFreedBlock() || crash.hasTwin();
  // What two objects have each parsed may have to match.
  return crash.hasTwin() && crash.isOfLastCall(*crash.findTwin());
}

std::string findOddPairing(SequenceCrash &crash) {
  const Transcript &transcript = crash.transcript;
  const bool isFair = isFairPairing(crash);
  bool hasObjects = false;
  for (std::size_t i = 0; i < transcript.calls.size(); ++i) {
    const MadeCall &call = transcript.calls[i];
    const Driver &driver = crash.driverOf(call);
    if (!isFair && crash.objectsOf(call).size() > 1)
      return fmt::format("'{}' gets several objects", driver.function);
    const std::uint32_t object = crash.subjectOf(call);
    if (!isFair && i > 0 &&
        (object == none ? hasObjects : !follows(crash, object, i)))
      return fmt::format("'{}' follows '{}' on another object", driver.function,
                         crash.driverOf(transcript.calls[i - 1]).function);
    hasObjects |= object != none || !driver.givenTypes().empty();
    if (object != none && crash.drivers.isWithinLibrary &&
        transcript.objects[startOf(transcript, object)].source == Source::Root)
      return fmt::format("one is from a call of '{}' that the library made in "
                         "the middle of its work",
                         qualifiedName(crash.drivers.captured.linkageName));
  }
  return {};
}

/// A type's name without the words that only mark a pointer or a typedef, so
/// that DocPtr and doc_t * are equal.
std::string stemOf(const std::string &typeName) {
  std::string stem;
  for (const std::string &word : wordsOf(typeName))
    if (!suggests(word, Meaning::Decoration))
      stem += word;
  return stem;
}

/// One struct can stand for several things, each with a typedef of its own.
std::string findOtherTypedef(const SequenceCrash &crash) {
  for (const MadeCall &call : crash.transcript.calls)
    for (const Passed *one : crash.objectsOf(call)) {
      const LiveObject &object = crash.transcript.objects[one->given.object];
      if (object.source != Source::Call || object.type != one->argument.type)
        continue;
      const Driver &giver =
          crash.driverOf(crash.transcript.calls[object.index]);
      if (giver.resultType == object.type &&
          stemOf(giver.resultName) != stemOf(one->argument.typeName))
        return fmt::format("'{}' gives a {}, and '{}' asks for a {}",
                           giver.function, giver.resultName,
                           one->driver.function, one->argument.typeName);
    }
  return {};
}

/// One type of handle can start several structs, each for its own functions.
std::string findOtherKind(const SequenceCrash &crash) {
  for (const Passed &one : crash.passed) {
    if (one.argument.kind != Kind::Object || one.given.isNull ||
        one.argument.castSize == 0)
      continue;
    Sequence before = crash.sequence;
    before.calls.resize(one.position);
    crash.session.run(before);
    if (const auto block = crash.session.heap.findNear(one.given.word);
        block && block->range.begin == one.given.word &&
        block->range.size() != one.argument.castSize)
      return fmt::format("{} is cast to a struct of {} bytes, but has {}",
                         one.name(), one.argument.castSize,
                         block->range.size());
  }
  return {};
}

/// Whether the fault stays with plain values for the arguments that are chosen.
template <class Test>
bool recursWithPlain(const SequenceCrash &crash, Test isChosen) {
  Sequence changed = crash.sequence;
  for (const Passed &one : crash.passed)
    if (isChosen(one) && !one.given.isNull && one.argument.kind != Kind::Object)
      changed.calls[one.position].values[one.index] = plainValue(one.argument);
  return crash.recurs(changed);
}

/// A lone call on no object has no state to blame, even if the number that
/// leads it astray happens to be the plain one.
bool needsOneValue(const SequenceCrash &crash) {
  return crash.transcript.calls.size() == 1 &&
         crash.objectsOf(crash.lastCall()).empty() &&
         std::ranges::any_of(crash.passed, [&](const Passed &one) {
           return one.argument.kind == Kind::Number &&
                  crash.endsWell(crash.with(one, valueOfNumber(0))) &&
                  crash.endsWell(crash.with(one, valueOfNumber(1 << 20)));
         });
}

bool isReachedByFields(const SequenceCrash &crash) {
  const auto &objects = crash.transcript.objects;
  for (std::uint32_t at = crash.subjectOf(crash.lastCall()); at != none;
       at = objects[at].parent)
    if (objects[at].source == Source::Link)
      return true;
  return false;
}

/// A function that frees an object's parts for good cannot be called twice.
const Driver *findTeardown(const SequenceCrash &crash) {
  for (const MadeCall *call : crash.earlierActions()) {
    // What a failure leaves behind is for the release to cope with.
    if (call->hasFailed)
      continue;
    // A host goes on in the same way.
    if (call + 1 == &crash.lastCall() &&
        isSame(crash.transcript, crash.subjectOf(*call),
               crash.subjectOf(call[1])) &&
        crash.hasPrecedent(call[1], &Circumstances::order))
      continue;
    const Driver &driver = crash.driverOf(*call);
    Sequence twice = crash.sequence;
    twice.calls.resize(call->position + 1);
    twice.calls.push_back(twice.calls.back());
    if (crash.goesWrong(twice))
      return &driver;
  }
  return nullptr;
}

/// The freed block, if a call that failed has had it as a further object. A
/// function that takes an object over often does so even then.
const Passed *findHandedOver(const SequenceCrash &crash) {
  if (!crash.isOnFreedBlock() || !crash.block)
    return nullptr;
  for (const MadeCall &call : crash.transcript.calls)
    for (const Passed *one : crash.objectsOf(call))
      if (call.hasFailed && one->given.word == crash.block->range.begin &&
          std::any_of(
              one->driver.arguments.data(), &one->argument,
              [](const Argument &other) { return other.kind == Kind::Object; }))
        return one;
  return nullptr;
}

} // namespace

Evidence callsInnerFunction(SequenceCrash &crash) {
  for (const MadeCall &call : crash.transcript.calls) {
    const Driver &driver = crash.driverOf(call);
    const bool isLast = &call == &crash.lastCall();
    if (isLast ? driver.usage == Usage::Outer : driver.usage != Usage::Inner)
      continue;
    // Wherever the object is from, its index is as far out of range.
    if (isLast || !crash.earlierActions().empty() ||
        !crash.findForgottenIndex())
      return Texts{driver.function, "give --synthesize " + driver.function};
  }
  return {};
}

Evidence isNamedUnchecked(SequenceCrash &crash) {
  for (const MadeCall &call : crash.transcript.calls)
    if (const std::string &name = crash.driverOf(call).function;
        suggests(name, Meaning::Unchecked))
      return Texts{name};
  return {};
}

Evidence goesOnInCalls(SequenceCrash &crash) {
  const auto &calls = crash.transcript.calls;
  const auto failed = std::ranges::find(calls, true, &MadeCall::hasFailed);
  if (failed == calls.end())
    return {};
  // Even the most careful caller then releases its objects.
  if (std::all_of(failed + 1, calls.end(), [&](const MadeCall &call) {
        return (crash.isCorruption && crash.driverOf(call).endsItsObject()) ||
               (isSame(crash.transcript, crash.subjectOf(*failed),
                       crash.subjectOf(call)) &&
                crash.hasPrecedent(call, &Circumstances::order));
      }))
    return {};
  return Texts{"the calls go on", crash.driverOf(*failed).function};
}

Evidence needsPairing(SequenceCrash &crash) {
  for (const auto find : {findOtherTypedef, findOtherKind})
    if (std::string mismatch = find(crash); !mismatch.empty())
      return Texts{mismatch};
  if (crash.findForgottenIndex())
    return {};
  std::string doubt = findOddPairing(crash);
  if (doubt.empty() && isReachedByFields(crash) &&
      (!crash.earlierActions().empty() ||
       recursWithPlain(
           crash, [&](const Passed &one) { return crash.isOfLastCall(one); })))
    doubt = fmt::format("'{}' gets a part of another object",
                        crash.finding.synthesizedCall);
  return evidenceIf(!doubt.empty() && !crash.isOfDataAlone(), doubt);
}

/// A crash that needs no particular data is more likely a broken rule of use
/// than a bug that nobody has met. But no library asks its caller to avoid a
/// dangling pointer inside an object that is still alive, or to release an
/// object only in some states.
Evidence needsState(SequenceCrash &crash) {
  const auto objects = crash.objectsOf(crash.lastCall());
  const bool isOnFreedBlock = crash.isOnFreedBlock();
  const bool isInRelease = crash.isCorruption && !objects.empty() &&
                           objects.front()->argument.fate == Fate::Released;
  if (const Passed *given = findHandedOver(crash))
    return Texts{fmt::format("{} may have been taken over", given->name())};
  // The captured state may be that of an object which is being taken apart.
  const bool isOfTheseCalls =
      !crash.earlierActions().empty() ||
      (isOnFreedBlock && crash.block && !crash.block->captured);
  if ((isOnFreedBlock || isInRelease) && isOfTheseCalls) {
    const Driver *teardown = findTeardown(crash);
    return teardown ? Evidence({fmt::format("'{}' cannot be called twice, so "
                                            "it may end the object's life",
                                            teardown->function)})
                    : std::nullopt;
  }
  const auto isOwnData = [&](const Passed &one) {
    return crash.isOfLastCall(one) && one.argument.hasContent();
  };
  const bool hasOwnData = std::ranges::any_of(crash.passed, isOwnData);
  if ((crash.isInOwnMemory && crash.isCorruption && hasOwnData) ||
      crash.findForgottenIndex() || crash.hasTwin())
    return {};
  if (crash.isCorruption && needsOneValue(crash))
    return {};
  if (recursWithPlain(crash, [&](const Passed &one) {
        return crash.isCorruption ? crash.isOfLastCall(one) : isOwnData(one);
      }))
    return Texts{"no data of its own leads it there"};
  return {};
}

} // namespace invivo::worker
