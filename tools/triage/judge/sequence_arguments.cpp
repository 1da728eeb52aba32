// Faults that come of the values which invivo chose for synthesized calls.
#include "capture/collector/code/function_names.h"
#include "tools/triage/judge/sequence_crash.h"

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

bool recursFilled(const SequenceCrash &crash, const Passed &one, char byte) {
  return crash.recurs(
      crash.with(one, {0, std::string(crash.valueOf(one).bytes.size(), byte)}));
}

bool isOverrun(const SequenceCrash &crash, const Passed &one) {
  return crash.isAtFault(one) && crash.finding.kind == "heap-buffer-overflow";
}

/// What the argument may have to do, or null.
const char *findNeed(SequenceCrash &crash, const Passed &one) {
  const Argument &argument = one.argument;
  if (argument.kind == Kind::Context &&
      (crash.isAtFault(one) || (argument.isGuess && !crash.isOfDataAlone())))
    return "point to something else";
  if (crash.isAtFault(one) && !isOverrun(crash, one))
    return "be allocated in another way";
  const char *need =
      argument.kind == Kind::Callback &&
              (one.given.object != none || crash.transcript.hasCalledBack)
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

/// Why the number may be the caller's to get right, or null.
const char *findNumbersPart(const SequenceCrash &crash, const Passed &one) {
  const bool isFree = one.argument.valueNames.empty();
  if (std::ranges::all_of(
          isFree ? std::vector<std::int64_t>{0, 1, 2} : one.argument.values,
          [&](std::int64_t usual) {
            return crash.recurs(crash.with(one, valueOfNumber(usual)));
          }))
    return nullptr;
  if (!crash.isCorruption)
    return "may not be allowed";
  if (std::ranges::any_of(crash.passed, [&](const Passed &other) {
        return other.position == one.position && crash.isAtFault(other);
      }))
    return "may bear on the size of another argument";
  // A function that checks a number turns down those far out of range too.
  for (const std::int64_t far : {-4099, -3, 67, 4099, 1 << 20})
    if (isFree && crash.goesWrong(crash.with(one, valueOfNumber(far))))
      return "nothing checks";
  return nullptr;
}

/// What the content may have to be, or null.
const char *findForm(const SequenceCrash &crash, const Passed &one) {
  const Argument &argument = one.argument;
  const std::string_view content = contentOf(argument, crash.valueOf(one));
  // Code that takes the whole buffer for a string may mean something else by
  // its length. Code that does so with a part has forgotten where that ends.
  if (const std::string_view reader = crash.libcFunction;
      isOverrun(crash, one) && argument.kind == Kind::Buffer &&
      !crash.isWrite && crash.accessSize > crash.block->range.size() &&
      (reader.ends_with("printf") || reader.ends_with("puts") ||
       (reader.starts_with("str") && !reader.starts_with("strn"))))
    return "terminated";
  if (content.empty() && !crash.isCorruption &&
      !crash.recurs(crash.with(one, plainValue(argument))))
    return "more than empty";
  if (crash.isAtFault(one) && recursFilled(crash, one, 'a'))
    return "longer, whatever it holds";
  if (crash.isAtFault(one) && content != inAscii(content) &&
      crash.goesWrong(crash.with(one, {0, "\u00e9\u00e9"})) &&
      identifyFault(crash.session).value_or(Finding()).function ==
          crash.finding.function)
    return "measured in characters, since valid UTF-8 has the fault too";
  if (argument.kind == Kind::String && argument.elementSize == 1 &&
      !isValidText(content) &&
      !crash.recurs(crash.with(one, {0, inAscii(content)})))
    return "valid UTF-8";
  return nullptr;
}

} // namespace

Evidence needsInvention(SequenceCrash &crash) {
  return inAnyArgument(crash, [](const Passed &one) {
    return evidenceIf(one.argument.isInvented(), one.name());
  });
}

Evidence needsNull(SequenceCrash &crash) {
  const auto null = std::ranges::find_if(
      crash.passed, [](const Passed &one) { return one.given.isNull; });
  if (null == crash.passed.end() || crash.isCorruption || crash.hasTwin())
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
  return inAnyArgument(crash, [&](const Passed &one) {
    const Argument &argument = one.argument;
    const bool hasLength = argument.holder > Argument::Holder::Pointer ||
                           std::ranges::count(one.driver.arguments, one.index,
                                              &Argument::measured) > 0;
    return evidenceIf(
        isOverrun(crash, one) && argument.kind != Kind::Context &&
            (argument.isGuess ||
             (argument.kind == Kind::Storage && argument.type == none) ||
             (argument.kind == Kind::String && crash.isWrite && !hasLength)),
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
  return evidenceIf(!isOnData, "argument or state");
}

Evidence asksForMemory(SequenceCrash &crash) {
  return evidenceIf(crash.finding.kind == "out-of-memory");
}

Evidence needsNumber(SequenceCrash &crash) {
  return inAnyArgument(crash, [&](const Passed &one) {
    const Argument &argument = one.argument;
    const char *part =
        argument.kind == Kind::Number && &one != crash.findForgottenIndex()
            ? findNumbersPart(crash, one)
            : nullptr;
    if (argument.kind == Kind::Buffer && argument.elementSize > 1 &&
        !recursFilled(crash, one, '\0') &&
        crash.goesWrong(crash.with(
            one, {0, std::string(crash.valueOf(one).bytes.size(), '\x7f')})))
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
