// What the experiments of tools/model/rules.def work on.
#pragma once

#include "tools/triage/identity/hangs.h"
#include "tools/triage/judge/verdict.h"

namespace invivo::worker {

/// Nothing unless the crash rests on the rule's assumption. Otherwise the
/// details for its message.
using Evidence = std::optional<Texts>;

template <class... Details>
Evidence evidenceIf(bool holds, const Details &...details) {
  return holds ? Evidence(Texts{details...}) : std::nullopt;
}

/// A crash under judgement. Each experiment starts after an execution of it,
/// except for a leak.
struct Suspect {
  Session &session;
  const Finding &finding;
  /// Innermost first.
  std::vector<const Frame *> frames;
  /// The innermost one in the user's code, or null.
  const Frame *site = nullptr;
  /// Nothing for the unchanged call, and in a look.
  std::optional<std::string> input;

  /// The experiments set these.
  std::optional<Repair> repair;
  Texts remarks;
  /// Three rules share the trial in the host's own buffers.
  std::optional<std::optional<Assumption>> ofOriginals;
};

struct SequenceCrash;

inline Evidence never(Suspect & /*crash*/) { return {}; }
inline Evidence never(SequenceCrash & /*crash*/) { return {}; }

#define INVIVO_RULE(enumerator, name, source, look, call, sequence, ...)       \
  Evidence look(Suspect &crash);                                               \
  Evidence call(Suspect &crash);                                               \
  Evidence sequence(SequenceCrash &crash);
#include "tools/model/rules.def"

/// For option-value: the command line alone takes too much time or memory.
/// Afterwards the last execution is as it was, unless that was a timeout.
Evidence asksForTooMuch(Session &session, std::string_view input,
                        const Finding &finding);

/// For assumed-size: the argument's length counts something else than its
/// elements.
bool hasOtherMeasure(Suspect &crash, const Field &overrun);

/// From the throw outwards, or empty if there was no uncaught exception.
Stack throwingPart(const sandbox::Execution &execution, Stack stack);
/// The C library aborts on the overflows that it notices.
bool isCaughtOverflow(const sandbox::Execution &execution);
bool isAssertion(const sandbox::Execution &execution);

} // namespace invivo::worker
