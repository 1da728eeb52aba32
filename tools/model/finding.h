// A crash with its identity and its verdict.
#pragma once

#include "tools/model/crash.h"
#include "tools/model/verdict.h"
#include "typesys/constraints/config.h"

namespace invivo {

/// The lines of one function in which an execution goes round without end.
struct Loop {
  std::string file;
  std::string function;
  std::uint32_t firstLine = 0;
  std::uint32_t lastLine = 0;
  bool isDoubtful = false;
};

/// Another ID under which users may have stored or accepted the same fault.
struct Alias {
  std::string id;
  /// Other faults have it too, so only one of them can take it over.
  bool isShared = false;
  /// It names what an experiment has shown to be the cause, so all faults that
  /// have it are one bug.
  bool isCause = false;
};

struct Finding {
  std::string id;
  /// AddressSanitizer's name for it, where that has one.
  std::string kind;
  /// The innermost frame in the user's code.
  std::string function;
  std::string file;
  std::uint32_t line = 0;
  Verdict verdict;
  /// Only a replay gathers this, since most crashes are repeats.
  std::optional<Crash> crash;
  std::string input;
  /// As in the plan.
  std::uint32_t failingAllocation = 0;
  std::vector<Alias> aliases;
  /// For a timeout.
  std::optional<Loop> loop;
  /// For a crash of synthesized calls, the function of the last.
  std::string synthesizedCall;
  /// It is a memory error, which the real run could have had without crashing.
  bool isMemoryError = false;
  /// It happened after the point had returned.
  bool isAfterCall = false;
  /// The worker that saw it ran some unoptimised or specially instrumented
  /// code, so a replay on the usual code may not show it.
  bool mayNeedQuickCode = false;

  bool isDoubtful() const { return !verdict.doubt.empty(); }
  bool isUndefined() const {
    return kind == "signed-integer-overflow" ||
           kind == "invalid-shift-exponent" || kind == "float-cast-overflow";
  }
  bool isOutOfBounds() const {
    return kind == "out-of-bounds-index" || kind == "intra-object-overflow" ||
           kind == "container-overflow";
  }
  bool isUninitialised() const { return kind == "use-of-uninitialized-value"; }
  /// An execution goes on past such a fault, unless it is run so as to show it.
  bool isSilent() const {
    return isUndefined() || isOutOfBounds() || isUninitialised();
  }
  /// Quick code takes more time and stack than the user's build does.
  bool dependsOnTier() const {
    return kind == "timeout" || kind == "stack-overflow";
  }
  bool isAt(const Finding &other) const {
    return kind == other.kind && file == other.file && line == other.line;
  }
  /// Its ID, and the aliases that no other fault has.
  std::set<std::string> ownIds() const;
  /// If that is one of its aliases, swaps it with the ID.
  bool adoptId(const std::string &alias);
  /// One has the other's ID among those, or they have one cause.
  bool isSameBug(const Finding &other) const;
  /// Its entry in the set of faults that need not be reported again. A doubtful
  /// one may yet be shown without that doubt, and one of synthesized calls by a
  /// real call, so neither stands for the ID itself.
  std::string knownAs() const {
    return isDoubtful()
               ? id + '?' + (synthesizedCall.empty() ? verdict.rule : "")
           : synthesizedCall.empty() ? id
                                     : id + '~';
  }
  /// The configuration's reason for accepting it, or an empty one.
  std::string acceptanceIn(const Acceptances &accepted) const;
};

/// A finding whose input is a file.
struct SavedFinding : Finding {
  /// The function that was called.
  std::string point;
  /// The path of the image that it was found in.
  std::string image;
  /// In a summary, relative to the output folder.
  std::string inputFile;
  /// It happened again in a fresh process.
  bool isConfirmed = false;
  /// The input with the least change to the captured call, if it is minimised.
  std::optional<std::string> nearest;
  std::string acceptance;
  /// For a shell; empty unless it is stored in an output folder.
  std::string replayCommand;

  /// The host has it too when it is run from its start, on a changed file.
  bool isShownByInput = false;
  /// What reproduce/run does, or why there is none. Empty if that was not
  /// tried.
  std::string reproduction;

  /// The strongest way in by which it was shown.
  std::string proof() const {
    return isShownByInput            ? "input"
           : synthesizedCall.empty() ? "call"
                                     : "sequence";
  }
  /// Whether it makes a command exit with 1.
  bool counts() const { return !isDoubtful() && acceptance.empty(); }
};

INVIVO_FIELDS(Loop, v.file, v.function, v.firstLine, v.lastLine, v.isDoubtful)
INVIVO_FIELDS_AND_JSON(Alias, v.id, v.isShared, v.isCause)
INVIVO_FIELDS(Finding, v.id, v.kind, v.function, v.file, v.line, v.verdict.rule,
              v.verdict.doubt, v.verdict.remedy, v.verdict.repair, v.crash,
              v.input, v.failingAllocation, v.aliases, v.loop,
              v.synthesizedCall, v.isMemoryError, v.isAfterCall,
              v.mayNeedQuickCode)

template <class Object> void mapProof(Object &json, SavedFinding &finding) {
  std::string proof = finding.proof();
  if (json.has("proof", !finding.isDoubtful()))
    json.required("proof", proof);
  finding.isShownByInput = proof == "input";
}

template <class Object> void mapJson(Object &json, SavedFinding &v) {
  json.members(
      "id, kind, point, function, file, line, input, doubt, acceptance, "
      "failing_allocation, synthesized_call, replay_command, crash",
      v.id, v.kind, v.point, v.function, v.file, v.line, v.inputFile,
      v.verdict.doubt, v.acceptance, v.failingAllocation, v.synthesizedCall,
      v.replayCommand, v.crash);
  json.members("rule, remedy, aliases, reproduction", v.verdict.rule,
               v.verdict.remedy, v.aliases, v.reproduction);
  mapProof(json, v);
}

/// Such as "heap-use-after-free in parse", with any failed allocation.
std::string titleOf(const Finding &finding, const std::string &place = "");
/// For the events of a block.
const char *verbOf(CallStack::Event event);
/// Such as "freed here"; empty for the fault's own.
std::string titleOf(const CallStack &stack, const Finding &finding);

/// A warning for each accepted ID that is not among `ids`.
std::vector<std::string> findIdleAcceptances(const Acceptances &accepted,
                                             const std::set<std::string> &ids);

/// This entry of the known faults stands for all hangs of a synthesized call,
/// wherever their time runs out.
inline std::string hangId(const std::string &function) {
  return "timeout " + function;
}

} // namespace invivo
