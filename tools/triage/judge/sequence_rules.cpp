// Doubts that follow from the calls of a crash alone, with no further
// execution.
#include "capture/collector/code/function_names.h"
#include "tools/triage/judge/sequence_crash.h"
#include "typesys/support/words.h"

namespace invivo::worker {
namespace {

using namespace synthesis;
using Kind = Argument::Kind;
using Source = LiveObject::Source;

std::string byInvention(const SequenceCrash &crash) {
  for (const Passed &one : crash.passed)
    if (one.argument.isInvented() && !one.given.isNull)
      return fmt::format("it depends on an invented object for {}, which no "
                         "real one need resemble",
                         one.name());
  return {};
}

/// The fault is at the block that the driver made for it.
std::string byOwnBlock(const SequenceCrash &crash, const Passed &one) {
  const Argument &argument = one.argument;
  if (crash.finding.kind != "heap-buffer-overflow")
    return fmt::format("{} may have to be allocated in another way",
                       one.name());
  const bool hasLength = argument.holder > Argument::Holder::Pointer ||
                         std::ranges::count(one.driver.arguments, one.index,
                                            &Argument::measured) > 0;
  if (argument.isGuess ||
      (argument.kind == Kind::Storage && argument.type == none) ||
      (argument.kind == Kind::String && crash.isWrite && !hasLength))
    return fmt::format("it goes beyond {}, whose size is only assumed",
                       one.name());
  // If inference had seen the buffer reach such a function, it would have given
  // it a terminator.
  const std::string_view reader = crash.libcFunction;
  if (argument.kind == Kind::Buffer && !crash.isWrite &&
      (reader.ends_with("printf") || reader.ends_with("puts") ||
       (reader.starts_with("str") && !reader.starts_with("strn"))))
    return fmt::format("{} reaches {}, so it may need a terminator", one.name(),
                       reader);
  return {};
}

std::string byArgument(const SequenceCrash &crash, const Passed &one) {
  const Argument &argument = one.argument;
  if (one.given.isNull)
    return crash.isCorruption
               ? ""
               : fmt::format("it needs a null pointer for {}", one.name());
  const bool isAtFault = crash.isAtFault(one);
  switch (argument.kind) {
  case Kind::Object:
    return {};
  case Kind::Callback:
    return one.given.object != none || crash.transcript.hasCalledBack
               ? fmt::format("the callback for {} may not do what is expected",
                             one.name())
               : "";
  case Kind::Context:
    return isAtFault || argument.isGuess
               ? fmt::format("nothing says what {} has to point to", one.name())
               : "";
  case Kind::Strings:
    return fmt::format("nothing says which strings {} has to hold", one.name());
  case Kind::Storage:
    if (argument.isGuess && argument.type != none &&
        argument.holder == Argument::Holder::None && !crash.isCorruption)
      return fmt::format("{} may have to be set up first", one.name());
    [[fallthrough]];
  default:
    return isAtFault ? byOwnBlock(crash, one) : "";
  }
}

std::string byArguments(const SequenceCrash &crash) {
  for (const Passed &one : crash.passed)
    if (std::string doubt = byArgument(crash, one); !doubt.empty())
      return doubt;
  return {};
}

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

std::string byObjects(const SequenceCrash &crash) {
  const Transcript &transcript = crash.transcript;
  bool hasObjects = false;
  for (std::size_t i = 0; i < transcript.calls.size(); ++i) {
    const MadeCall &call = transcript.calls[i];
    const Driver &driver = crash.driverOf(call);
    if (crash.objectsOf(call).size() > 1)
      return fmt::format(
          "'{}' gets several objects, which may have to belong together",
          driver.function);
    const std::uint32_t object = crash.subjectOf(call);
    if (i > 0 && (object == none ? hasObjects : !follows(crash, object, i)))
      return fmt::format("it needs calls on different objects, and '{}' may "
                         "not be allowed after '{}'",
                         driver.function,
                         crash.driverOf(transcript.calls[i - 1]).function);
    hasObjects |= object != none || !driver.givenTypes().empty();
    if (object != none && crash.drivers.isWithinLibrary &&
        transcript.objects[startOf(transcript, object)].source == Source::Root)
      return fmt::format("its object is from a call of '{}' that the library "
                         "made in the middle of its work",
                         qualifiedName(crash.drivers.captured.linkageName));
  }
  return {};
}

/// A type's name without the words that only mark a pointer or a typedef, so
/// that DocPtr and doc_t * are equal.
std::string stemOf(const std::string &typeName) {
  std::string stem;
  for (const std::string &word : wordsOf(typeName))
    if (!hasWord(word,
                 {"const", "struct", "ptr", "p", "t", "s", "ref", "handle"}))
      stem += word;
  return stem;
}

/// One struct can stand for several things, each with a typedef of its own.
std::string byDeclarations(const SequenceCrash &crash) {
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

std::string byFunctions(const SequenceCrash &crash) {
  for (const MadeCall &call : crash.transcript.calls) {
    const Driver &driver = crash.driverOf(call);
    const bool isLast = &call == &crash.lastCall();
    if (isLast ? driver.usage != Usage::Outer : driver.usage == Usage::Inner)
      return fmt::format(
          "the library itself calls '{0}', and may rule this out "
          "first; if it is for any caller, give --synthesize {0}",
          driver.function);
    if (hasWord(driver.function, {"unchecked", "unsafe", "nocheck", "trusted"}))
      return fmt::format("the name of '{}' leaves the checks to its caller",
                         driver.function);
    if (call.hasFailed)
      return fmt::format("it goes on although '{}' seems to have failed",
                         driver.function);
  }
  return {};
}

std::string byKind(const SequenceCrash &crash) {
  if (crash.finding.kind == "out-of-memory")
    return "its caller may have asked for that much memory";
  if (crash.isDeliberate || crash.finding.kind == "uncaught-exception")
    return fmt::format("the library stops on purpose, perhaps as '{}' was not "
                       "given what it requires",
                       crash.driverOf(crash.lastCall()).function);
  return {};
}

} // namespace

std::string judgeCalls(const SequenceCrash &crash) {
  if (crash.transcript.calls.empty())
    return "it comes before the first synthesized call";
  for (const auto rule : {byInvention, byArguments, byObjects, byDeclarations,
                          byFunctions, byKind})
    if (std::string doubt = rule(crash); !doubt.empty())
      return doubt;
  return {};
}

} // namespace invivo::worker
