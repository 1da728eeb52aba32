// Doubts that show when the calls of a crash are changed. A crash that needs no
// particular data is more likely a broken rule of use than a bug that nobody
// has met.
#include "capture/collector/code/function_names.h"
#include "tools/triage/judge/doubts.h"
#include "tools/triage/judge/sequence_crash.h"
#include "typesys/support/words.h"

#include <llvm/Support/ConvertUTF.h>

namespace invivo::worker {
namespace {

using namespace synthesis;
using sandbox::Fault;
using Kind = Argument::Kind;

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

bool isNamed(const Driver &driver, Words words) {
  return hasWord(baseName(driver.id.linkageName), words);
}

/// These promise that the object stays usable: with its content, or empty.
bool keepsContent(const Driver &driver) {
  return isNamed(driver, {"compact", "grow", "reserve", "resize", "shrink",
                          "trim", "expand", "realloc", "flush", "rebuild",
                          "refresh", "reload", "rename", "replace", "update"});
}
bool empties(const Driver &driver) {
  const std::vector<std::string> words =
      wordsOf(baseName(driver.id.linkageName));
  return isNamed(driver, {"clear", "erase", "evict", "invalidate", "purge",
                          "remove", "reset", "rewind", "truncate"}) ||
         // As the last word of a name, these would destroy the whole object.
         (words.size() > 1 &&
          hasWord(words[words.size() - 2], {"delete", "discard", "drop"}));
}
bool keepsObject(const Driver &driver) {
  return keepsContent(driver) || empties(driver);
}

/// These often require that there is something to step to, or to get.
bool steps(const Driver &driver) {
  return isNamed(driver, {"advance", "consume", "end", "exit", "leave", "next",
                          "pop", "prev", "previous", "seek", "shift", "skip",
                          "unget", "unlock"});
}
bool accesses(const Driver &driver) {
  return steps(driver) ||
         isNamed(driver, {"as", "at", "back", "current", "first", "front",
                          "get", "head", "last", "len", "length", "operator",
                          "peek", "size", "tail", "top", "value"});
}

class Experiments {
public:
  Experiments(const SequenceCrash &crash, Session &session)
      : crash(crash), session(session), last(crash.driverOf(crash.lastCall())),
        actions(crash.earlierActions()) {}

  std::string run() {
    for (const Passed &one : crash.passed) {
      if (one.given.isNull)
        continue;
      std::string doubt = one.argument.kind == Kind::Number ? byNumber(one)
                          : one.argument.hasContent()       ? byContent(one)
                                                            : "";
      if (!doubt.empty())
        return doubt;
    }
    if (std::string doubt = byTeardown(); !doubt.empty())
      return doubt;
    return byState();
  }

private:
  Sequence with(const Passed &one, Value value) const {
    Sequence changed = crash.sequence;
    changed.calls[one.position].values[one.index] = std::move(value);
    return changed;
  }

  bool recurs(const Sequence &changed) {
    return changed == crash.sequence ||
           recursIn(session, changed, crash.finding);
  }

  template <class Test> bool recursWithPlain(Test isChosen) {
    Sequence changed = crash.sequence;
    for (const Passed &one : crash.passed)
      if (isChosen(one) && !one.given.isNull &&
          one.argument.kind != Kind::Object)
        changed.calls[one.position].values[one.index] =
            plainValue(one.argument);
    return recurs(changed);
  }

  bool goesWrong(const Sequence &changed) {
    return session.run(changed).ending == sandbox::Ending::Faulted &&
           session.execution.fault.kind != Fault::OutOfMemory &&
           session.execution.fault.kind != Fault::Timeout;
  }

  std::string byNumber(const Passed &one) {
    const bool isFree = one.argument.valueNames.empty();
    if (std::ranges::all_of(isFree ? std::vector<std::int64_t>{0, 1, 2}
                                   : one.argument.values,
                            [&](std::int64_t usual) {
                              return recurs(with(one, valueOfNumber(usual)));
                            }))
      return {};
    if (!crash.isCorruption)
      return fmt::format("it needs a value of {} that may not be allowed",
                         one.name());
    if (std::ranges::any_of(crash.passed, [&](const Passed &other) {
          return other.position == one.position && crash.isAtFault(other);
        }))
      return fmt::format("{} may bear on the size of another argument",
                         one.name());
    // A function that checks a number turns down those far out of range too.
    for (const std::int64_t far : {-4099, -3, 67, 4099, 1 << 20})
      if (isFree && goesWrong(with(one, valueOfNumber(far))))
        return fmt::format("nothing checks {}, so the caller may have to",
                           one.name());
    hasOwnNumber |= crash.isOfLastCall(one);
    return {};
  }

  std::string byContent(const Passed &one) {
    const Argument &argument = one.argument;
    const std::string_view content = contentOf(argument, crash.valueOf(one));
    const auto filledWith = [&](char byte) {
      return with(one, {0, std::string(content.size(), byte)});
    };
    hasOwnContent |= crash.isOfLastCall(one);
    if (content.empty() && !crash.isCorruption &&
        !recurs(with(one, plainValue(argument))))
      return fmt::format("{} may have to be more than empty", one.name());
    if (crash.isAtFault(one) && recurs(filledWith('a')))
      return fmt::format("it goes beyond {} whatever that holds, so that may "
                         "have to be longer",
                         one.name());
    if (argument.kind == Kind::String && argument.elementSize == 1 &&
        !isValidText(content) && !recurs(with(one, {0, inAscii(content)})))
      return fmt::format("{} may have to be valid UTF-8", one.name());
    if (argument.kind == Kind::Buffer && argument.elementSize > 1 &&
        !recurs(filledWith('\0')) && goesWrong(filledWith('\x7f')))
      return fmt::format(
          "nothing checks the numbers in {}, so the caller may have to",
          one.name());
    return {};
  }

  bool isOnFreedBlock() const {
    return crash.finding.kind == "heap-use-after-free" ||
           crash.finding.kind == "double-free";
  }

  /// A function that frees an object's parts for good cannot be called twice.
  std::string byTeardown() {
    if (!isOnFreedBlock())
      return {};
    for (const MadeCall *call : actions) {
      const Driver &driver = crash.driverOf(*call);
      Sequence twice = crash.sequence;
      twice.calls.resize(call->position + 1);
      twice.calls.push_back(twice.calls.back());
      if (!keepsObject(driver) && goesWrong(twice))
        return fmt::format("'{}' cannot be called twice, so it may end the "
                           "object's life",
                           driver.function);
    }
    return {};
  }

  bool isReachedByFields() const {
    const auto &objects = crash.transcript.objects;
    for (std::uint32_t at = crash.subjectOf(crash.lastCall()); at != none;
         at = objects[at].parent)
      if (objects[at].source == LiveObject::Source::Link)
        return true;
    return false;
  }

  template <class Test> bool areAllActions(Test test) const {
    return !actions.empty() &&
           std::ranges::all_of(actions, [&](const MadeCall *call) {
             return test(crash.driverOf(*call));
           });
  }

  /// Whether a fault that needs no data can still be blamed on the earlier
  /// calls. No library asks its caller to avoid a dangling pointer inside an
  /// object, but many require that the object is not empty.
  bool areActionsAtFault() const {
    return areAllActions([&](const Driver &driver) {
      if (steps(driver))
        return false;
      if (hasOwnContent)
        return true;
      if (accesses(last))
        return isOnFreedBlock() ? keepsObject(driver) : keepsContent(driver);
      return isOnFreedBlock() || !empties(driver);
    });
  }

  std::string byState() {
    const auto isOwn = [&](const Passed &one) {
      return crash.isOfLastCall(one);
    };
    if (isReachedByFields() && (!actions.empty() || recursWithPlain(isOwn)))
      return fmt::format("'{}' gets a part of another object, which may not be "
                         "meant for it",
                         last.function);
    if (!crash.isCorruption && recursWithPlain([&](const Passed &one) {
          return isOwn(one) && one.argument.hasContent();
        }))
      return fmt::format("no data of its own leads '{}' to it, so the call may "
                         "not be allowed in that state",
                         last.function);
    if (!hasOwnContent && !hasOwnNumber && accesses(last) &&
        !areActionsAtFault())
      return fmt::format(
          "'{}' may require that there is something of its kind to get",
          last.function);
    if (!areActionsAtFault() &&
        recursWithPlain([](const Passed &) { return true; }))
      return fmt::format("'{}' has it with trivial arguments, so the call may "
                         "not be allowed in that state",
                         last.function);
    return {};
  }

  const SequenceCrash &crash;
  Session &session;
  const Driver &last;
  const std::vector<const MadeCall *> actions;
  /// Whether the last call has data, and whether the fault needs a number that
  /// this call checks.
  bool hasOwnContent = false;
  bool hasOwnNumber = false;
};

} // namespace

std::string judgeVariants(const SequenceCrash &crash, Session &session) {
  return Experiments(crash, session).run();
}

} // namespace invivo::worker
