// Faults that come of the values which invivo chose for synthesized calls.
#include "capture/collector/code/function_names.h"
#include "tools/triage/judge/sequence_crash.h"
#include "tools/triage/judge/verdict.h"
#include "typesys/inference/probes.h"

#include <gsl/util>
#include <llvm/Support/ConvertUTF.h>

namespace invivo::worker {
namespace {

using namespace synthesis;
using Kind = Argument::Kind;

template <class Test> Evidence inAnyArgument(SequenceCrash &crash, Test test) {
  for (const Passed &one : crash.passed)
    if (Evidence evidence = one.given.isNull ? std::nullopt : test(one))
      return evidence;
  return {};
}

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

/// With a letter for each wide character that is beyond the last plane.
std::string inUnicode(std::string_view bytes) {
  constexpr unsigned char lastPlane = 16;
  std::string text(bytes);
  for (std::size_t at = 0; at < text.size(); at += sizeof(char32_t))
    if (static_cast<unsigned char>(text[at + 2]) > lastPlane ||
        text[at + 3] != 0)
      text.replace(at, sizeof(char32_t),
                   std::string("a\0\0\0", sizeof(char32_t)));
  return text;
}

constexpr std::array farValues = {-4099, -3, 67, 4099, 1 << 20};

Value filled(const SequenceCrash &crash, const Passed &one, char byte) {
  return {
      0, std::string(contentOf(one.argument, crash.valueOf(one)).size(), byte)};
}

bool recursFilled(const SequenceCrash &crash, const Passed &one, char byte) {
  return crash.recurs(crash.with(one, filled(crash, one, byte)));
}

bool isOverrun(const SequenceCrash &crash, const Passed &one) {
  return crash.isAtFault(one) && crash.finding.kind == "heap-buffer-overflow";
}

/// Whether the calls go beyond that argument, at whatever line, with that
/// content.
bool overrunsWith(const SequenceCrash &crash, const Passed &one,
                  Value content) {
  if (!crash.goesWrong(crash.with(one, std::move(content))))
    return false;
  const SequenceCrash other(crash.session, crash.finding);
  return std::ranges::any_of(other.passed, [&](const Passed &same) {
    return same.position == one.position && same.index == one.index &&
           other.isAtFault(same);
  });
}

/// As `text[strlen(text) - 1]` does. Whoever takes a string has to take that.
bool readsBeforeEmpty(const SequenceCrash &crash, const Passed &one) {
  return one.argument.kind == Kind::String && isOverrun(crash, one) &&
         !crash.isWrite &&
         crash.address + one.argument.elementSize == one.given.block.begin &&
         contentOf(one.argument, crash.valueOf(one)).empty() &&
         crash.endsWell(crash.with(one, plainValue(one.argument)));
}

/// Whether a larger block, with a length to match, has no fault. Then the
/// length does measure it, and the code has failed to check for enough. If the
/// length counted something else, the need would grow too.
bool isMerelyTooSmall(const SequenceCrash &crash, const Passed &one) {
  const Argument &argument = one.argument;
  if (argument.isGuess || !one.hasLength() || !isOverrun(crash, one) ||
      crash.address + crash.accessSize <= one.given.block.end)
    return false;
  if (argument.kind == Kind::Output)
    return crash.endsWell(crash.with(one, valueOfNumber(largestOutput)));
  // A number in front of the data is often about something else.
  if (one.limit() && one.limit() < &argument)
    return false;
  const auto isEnough = [&](std::size_t more) {
    const Value plain = filled(crash, one, 'a');
    const Value longer{0, plain.bytes +
                              std::string(more * argument.elementSize, 'a')};
    return crash.getsThrough(crash.with(one, longer), crash.with(one, plain));
  };
  // Two sizes in a row, as one may be a multiple that the contract asks for.
  return (isEnough(64) && isEnough(65)) || (isEnough(4096) && isEnough(4097));
}

/// The caller may have to keep earlier output in front of an output. With no
/// objects, whatever else lies there is hit by chance.
bool readsBefore(const SequenceCrash &crash, const Passed &output) {
  constexpr Address window = 1 << 16;
  const Address start = output.given.block.begin;
  if (crash.isWrite || crash.address >= start || start - crash.address > window)
    return false;
  if (crash.isAtFault(output) || !crash.objectsOf(crash.lastCall()).empty())
    return crash.isAtFault(output);
  // A read past an input stays at its end when the output moves.
  if (!crash.recurs(crash.with(output, valueOfNumber(largestOutput))))
    return true;
  const auto block = crash.session.sandbox.diagnose().block;
  return !block || crash.session.execution.fault.address != block->range.end;
}

/// Our callbacks free nothing. So if one's answer decides whether a block is
/// used after its release, the library has lost track of that block.
bool isMishandled(const SequenceCrash &crash, const Passed &callback) {
  return crash.isOnFreedBlock() && callback.given.object == none &&
         callback.argument.size != 0 &&
         std::ranges::any_of(std::array{0, 1}, [&](int answer) {
           return crash.endsWell(
               crash.with(callback, valueOfAnswers({.later = answer})));
         });
}

/// The least size of its block, in all later executions.
std::uint64_t &leastSizeOf(const SequenceCrash &crash, const Passed &one) {
  return crash.session.drivers.all[crash.sequence.calls[one.position].driver]
      .arguments[one.index]
      .size;
}

bool lengthCountsUnits(const SequenceCrash &crash, const Passed &output) {
  std::uint64_t &size = leastSizeOf(crash, output);
  const auto restore = gsl::finally([&size, own = size] { size = own; });
  return countsLargerUnits([&](std::uint64_t length, std::uint64_t room) {
    size = room * output.argument.elementSize;
    return crash.goesWrong(crash.with(output, valueOfNumber(length)));
  });
}

/// An access may pass a block's guard, and then hit anything. It hits something
/// else if the block is made much larger.
bool jumpsOutOf(const SequenceCrash &crash, const Passed &one) {
  if (!one.argument.isGuess || one.argument.size != assumedSize ||
      crash.finding.isSilent() ||
      !(crash.isCorruption || crash.finding.kind == "segv"))
    return false;
  std::uint64_t &size = leastSizeOf(crash, one);
  size = largestBlock;
  const auto restore = gsl::finally([&] { size = assumedSize; });
  if (!recursIn(crash.session, crash.sequence, crash.finding))
    return true;
  const SequenceCrash other(crash.session, crash.finding);
  const auto placeOf = [](const SequenceCrash &own) {
    return own.address - (own.block && own.finding.kind != "segv"
                              ? own.block->range.begin
                              : 0);
  };
  return placeOf(other) != placeOf(crash);
}

/// A global that the call gets too may hold callbacks, which expect a context
/// of their own.
bool isBesideGlobal(const SequenceCrash &crash, const Passed &context) {
  return context.given.object == none && !crash.isCorruption &&
         std::ranges::any_of(crash.passed, [&](const Passed &other) {
           if (other.position != context.position ||
               other.argument.kind != Kind::Object || other.given.isNull)
             return false;
           const LiveObject &object =
               crash.transcript.objects[other.given.object];
           return object.source == LiveObject::Source::Root &&
                  crash.drivers.roots[object.index].kind == Root::Kind::Global;
         });
}

/// What the argument may have to do, or null.
const char *findNeed(SequenceCrash &crash, const Passed &one) {
  const Argument &argument = one.argument;
  if (argument.kind == Kind::Context &&
      (crash.isAtFault(one) ||
       ((argument.isGuess || isBesideGlobal(crash, one)) &&
        !crash.isOfDataAlone())))
    return "point to something else";
  if (crash.isAtFault(one) && !isOverrun(crash, one))
    return "be allocated in another way";
  if (argument.kind == Kind::Output && crash.isOfLastCall(one) &&
      readsBefore(crash, one))
    return "lie within a larger buffer";
  const char *need =
      argument.kind == Kind::Callback &&
              (one.given.object != none || crash.transcript.hasCalledBack) &&
              !isMishandled(crash, one)
          ? "do something else"
      : argument.kind == Kind::Strings ? "hold other strings"
      : argument.kind == Kind::Storage && argument.isGuess &&
              argument.type != none &&
              argument.holder == Argument::Holder::None && !crash.isCorruption
          ? "be set up first"
          : nullptr;
  return need && (argument.kind == Kind::Strings || !crash.isOfDataAlone())
             ? need
             : nullptr;
}

bool movesFault(const SequenceCrash &crash, const Passed &number) {
  return std::ranges::any_of(farValues, [&](std::int64_t far) {
    return crash.goesWrong(crash.with(number, valueOfNumber(far))) &&
           crash.session.execution.fault.address != crash.address;
  });
}

/// Whether the number only turns on the code that goes beyond the data: other
/// data of that size is harmless with it, and no value moves the fault.
bool isOnlyMode(const SequenceCrash &crash, const Passed &number,
                const Passed &data) {
  if (data.argument.kind == Kind::Output)
    return isMerelyTooSmall(crash, data);
  if (readsBeforeEmpty(crash, data))
    return true;
  if (!data.argument.hasContent() || !data.hasLength() ||
      crash.goesWrong(crash.with(data, filled(crash, data, 'a'))))
    return false;
  return !movesFault(crash, number);
}

/// A field can lead to an array, of which the type only shows one element.
bool isHitArray(const SequenceCrash &crash, const Passed &one) {
  if (one.argument.kind != Kind::Object || one.given.isNull || !crash.block)
    return false;
  const LiveObject &object = crash.transcript.objects[one.given.object];
  return object.source == LiveObject::Source::Link &&
         object.address == crash.block->range.begin &&
         crash.block->range.size() > crash.drivers.types[object.type].size;
}

bool recursWithUsual(const SequenceCrash &crash, const Passed &number) {
  const Argument &argument = number.argument;
  return std::ranges::all_of(
      argument.valueNames.empty() ? std::vector<std::int64_t>{0, 1, 2}
                                  : argument.values,
      [&](std::int64_t usual) {
        return crash.recurs(crash.with(number, valueOfNumber(usual)));
      });
}

/// A function that checks a number turns down those far out of range too. A
/// real number is no index or size.
bool isUnchecked(const SequenceCrash &crash, const Passed &number) {
  const auto goesWrong = [&](std::int64_t far) {
    return crash.goesWrong(crash.with(number, valueOfNumber(far)));
  };
  // A nearer offset may end in memory that has no guards.
  constexpr std::array<std::int64_t, 3> beyondMappings = {
      1 << 30, -(1 << 30), std::int64_t{1} << 44};
  const Argument &argument = number.argument;
  return argument.valueNames.empty() && !argument.format.isFloat &&
         (std::ranges::any_of(farValues, goesWrong) ||
          std::ranges::any_of(beyondMappings, [&](std::int64_t far) {
            return far <= argument.format.most() && goesWrong(far);
          }));
}

/// Unlike a count or an offset, no value of it does harm with plain data.
bool isSetting(const SequenceCrash &crash, const Passed &number) {
  return !movesFault(crash, number) &&
         std::ranges::none_of(farValues, [&](std::int64_t far) {
           Sequence changed = crash.with(number, valueOfNumber(far));
           for (const Passed &one : crash.passed)
             if (one.argument.hasContent() && !one.given.isNull)
               changed.calls[one.position].values[one.index] =
                   plainValue(one.argument);
           return crash.goesWrong(changed);
         });
}

/// Why the number may be the caller's to get right, or null.
const char *findNumbersPart(SequenceCrash &crash, const Passed &one) {
  // An index that is not checked is the fault, unless an earlier number has
  // moved what it indexes.
  if (crash.findForgottenIndex() &&
      (crash.isOfLastCall(one) || !movesFault(crash, one)))
    return nullptr;
  if (recursWithUsual(crash, one))
    return nullptr;
  // A host or an enum has that value, and only some data are mishandled with
  // it.
  const bool isReal =
      (one.hasPrecedent() || !one.argument.valueNames.empty()) &&
      crash.hasTwin() && !movesFault(crash, one);
  if (!crash.isCorruption && !crash.finding.isUninitialised())
    return isReal ? nullptr : "may not be allowed";
  for (const Passed &other : crash.passed) {
    if (other.position == one.position && crash.isAtFault(other))
      return isOnlyMode(crash, one, other)
                 ? nullptr
                 : "may bear on the size of another argument";
    if (other.position == one.position && isHitArray(crash, other))
      return "may count the elements of another argument";
  }
  if (isReal || (crash.hasTwin() && isSetting(crash, one)))
    return nullptr;
  if (!crash.isCorruption)
    return "may not be allowed";
  return isUnchecked(crash, one) ? "nothing checks" : nullptr;
}

/// What the content may have to be, or null.
const char *findForm(const SequenceCrash &crash, const Passed &one) {
  const Argument &argument = one.argument;
  const std::string_view content = contentOf(argument, crash.valueOf(one));
  if (readsBeforeEmpty(crash, one))
    return nullptr;
  // Code that takes the whole buffer for a string may mean something else by
  // its length. Code that does so with a part has forgotten where that ends.
  if (isOverrun(crash, one) && argument.kind == Kind::Buffer &&
      !crash.isWrite && crash.accessSize > one.given.block.size() &&
      readsToTerminator(crash.libcFunction))
    return "terminated";
  if (content.empty() && !crash.isCorruption &&
      !crash.recurs(crash.with(one, plainValue(argument))))
    return "more than empty";
  if (crash.isAtFault(one) &&
      overrunsWith(crash, one, filled(crash, one, 'a')) &&
      !isMerelyTooSmall(crash, one))
    return "longer, whatever it holds";
  if (argument.kind == Kind::String && crash.isCorruption && !one.hasLength() &&
      overrunsWith(crash, one, plainValue(argument)))
    return "more than a string, as the code goes beyond plain text too";
  if (crash.isAtFault(one) && content != inAscii(content) &&
      overrunsWith(crash, one, {0, "\u00e9\u00e9"}))
    return "measured in characters, since valid UTF-8 has the fault too";
  if (argument.kind == Kind::String && argument.elementSize == 1 &&
      !isValidText(content) &&
      !crash.recurs(crash.with(one, {0, inAscii(content)})))
    return "valid UTF-8";
  if (argument.kind == Kind::String &&
      argument.elementSize == sizeof(char32_t) &&
      content != inUnicode(content) &&
      !crash.recurs(crash.with(one, {0, inUnicode(content)})))
    return "valid Unicode";
  return nullptr;
}

} // namespace

Evidence needsInvention(SequenceCrash &crash) {
  return inAnyArgument(crash, [](const Passed &one) {
    return evidenceIf(one.argument.isInvented(), one.name());
  });
}

Evidence needsNull(SequenceCrash &crash) {
  const auto null = std::ranges::find_if(crash.passed, [](const Passed &one) {
    return one.given.isNull && !one.hasPrecedent();
  });
  if (null == crash.passed.end() || crash.isCorruption || crash.hasTwin() ||
      crash.findForgottenIndex())
    return {};
  return Texts{null->name()};
}

Evidence needsMadeUpArgument(SequenceCrash &crash) {
  return inAnyArgument(crash, [&](const Passed &one) {
    const char *need = findNeed(crash, one);
    return need ? Evidence({one.name(), need}) : std::nullopt;
  });
}

Evidence passesAssumedBlock(SequenceCrash &crash) {
  if (crash.findForgottenIndex())
    return {};
  return inAnyArgument(crash, [&](const Passed &one) {
    const Argument &argument = one.argument;
    // As in memcmp, one length may be that of two arguments.
    const auto sharesLength = [&] {
      return std::ranges::any_of(crash.passed, [&](const Passed &other) {
        return other.position == one.position && other.argument.hasContent() &&
               other.hasLength() && !recursFilled(crash, other, 'a');
      });
    };
    if (!isOverrun(crash, one))
      return evidenceIf(jumpsOutOf(crash, one), argument.name);
    return evidenceIf(
        argument.kind != Kind::Context &&
            (argument.isGuess ||
             (argument.kind == Kind::Storage && argument.type == none) ||
             (argument.kind == Kind::Output && lengthCountsUnits(crash, one)) ||
             (argument.kind == Kind::String && !one.hasLength() &&
              (crash.isWrite || sharesLength()))),
        argument.name);
  });
}

/// A check in the function's own body is on its arguments. One further in may
/// be on what it has parsed, which other data of the same size then passes.
Evidence assertsOnArgument(SequenceCrash &crash) {
  if (!crash.isDeliberate && crash.finding.kind != "uncaught-exception")
    return {};
  const Driver &last = crash.driverOf(crash.lastCall());
  const bool isOnData =
      crash.finding.function != demangled(last.id.linkageName) &&
      crash.finding.kind == "abort" &&
      std::ranges::any_of(crash.passed, [&](const Passed &one) {
        return crash.isOfLastCall(one) && one.argument.hasContent() &&
               !one.given.isNull && !recursFilled(crash, one, 'a');
      });
  return evidenceIf(!isOnData && !crash.assertsOnParsed(), "argument or state");
}

Evidence asksForMemory(SequenceCrash &crash) {
  return evidenceIf(crash.finding.kind == "out-of-memory");
}

Evidence needsNumber(SequenceCrash &crash) {
  return inAnyArgument(crash, [&](const Passed &one) {
    const Argument &argument = one.argument;
    const char *part =
        argument.kind == Kind::Number ? findNumbersPart(crash, one) : nullptr;
    if (argument.kind == Kind::Buffer && argument.elementSize > 1 &&
        !recursFilled(crash, one, '\0') &&
        (crash.goesWrong(crash.with(one, filled(crash, one, '\x7f'))) ||
         crash.goesWrong(crash.with(one, filled(crash, one, '\xfe')))))
      part = "nothing checks";
    return part ? Evidence({one.name(), part}) : std::nullopt;
  });
}

Evidence needsIllFormedData(SequenceCrash &crash) {
  return inAnyArgument(crash, [&](const Passed &one) {
    const char *form =
        one.argument.hasContent() ? findForm(crash, one) : nullptr;
    return form ? Evidence({one.name(), form}) : std::nullopt;
  });
}

} // namespace invivo::worker
