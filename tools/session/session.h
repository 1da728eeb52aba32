// A snapshot loaded into this process, with its code compiled and linked.
#pragma once

#include "capture/image/queries/environment.h"
#include "sandbox/coverage/feedback.h"
#include "sandbox/coverage/spent_counters.h"
#include "sandbox/guest_state.h"
#include "sandbox/key_reader.h"
#include "sandbox/synthesis/caller.h"
#include "tools/session/stack_reader.h"
#include "tools/session/tiers.h"

#include <gsl/util>

namespace invivo::worker {

/// The base class holds the outcome of the last execution and the settings for
/// the next.
class Session : public sandbox::GuestState {
public:
  /// `setup` and `image` outlive this.
  Session(const Setup &setup, const Image &image, Tiers tiers);

  /// Call it after `claimAddresses`. `driversObject` is the compiled code of
  /// the plan's drivers, if any.
  Result<> start(std::vector<CompiledFile> compiled, std::string driversObject,
                 Status &status);
  Flavour flavour() const { return tiers.best.flavour; }
  /// If it has run quick code, ends the task, to start again with that
  /// optimised.
  void insistOnOptimised() const;

  /// Whether a fault may be one that the usual optimised code lacks.
  bool hasRunOtherCode() const {
    return quickRuns > 0 || keys || !tiers.best.isOptimised();
  }

  const sandbox::Execution &run(std::string_view input,
                                sandbox::Traps traps = {});
  /// For a plan with drivers.
  const sandbox::Execution &run(const synthesis::Sequence &calls,
                                sandbox::Traps wanted = {});
  /// Sets the time limit to the plan's, or if `isShort`, to a hundredth of it.
  void setTimeout(bool isShort) const;
  /// Until the end of its scope, executions do not go on into the host.
  auto endAtReturn() {
    sandbox.setUntil({});
    return gsl::finally([this] { sandbox.setUntil(plan.until); });
  }
  /// Puts the data in the host's own buffers. False if it does not fit them.
  bool runInOriginals(std::string_view input);
  /// Sets one field, and leaves the others where the host has them.
  const sandbox::Execution &runWithOnly(std::size_t field,
                                        std::string_view input,
                                        std::uint64_t slack = 0);
  /// With another layout than the plan's, and the captured bytes of that.
  const sandbox::Execution &runAs(const CapturedFields &fields,
                                  std::string_view input);
  /// Whether the unchanged program turns to that file of the plan's.
  bool usesFile(std::size_t field);
  /// As Sandbox::addCheckpoint, for the input's command line.
  std::optional<std::uint64_t> addCheckpoint(std::string_view input);
  /// For a server that takes long to start, in code that is not optimised:
  /// later runs skip that, and so do their comparisons. Only the first call
  /// acts.
  void skipLongStart();
  /// As Sandbox::addDeepCheckpoints, for the captured dialogue.
  void addDeepCheckpoints();
  /// With the arguments that the host gave. For drivers on a process's start,
  /// it makes no call.
  const sandbox::Execution &runUnchanged(sandbox::Traps traps = {});
  /// For those drivers: the process's own run.
  const sandbox::Execution &runFromStart() { return execute({}, {}); }
  bool hasDriversAtStart() const {
    return plan.drivers && image.isStart(snapshot);
  }
  /// Runs the last execution again, whatever has run since, with those system
  /// calls granted.
  using Repeater = std::function<void(std::span<const sandbox::Refusal>)>;
  Repeater repeater();
  /// The system calls that are refused in the unchanged call, which this may
  /// have to run. Empty if that call faults.
  const std::vector<sandbox::Refusal> &capturedRefusals();
  /// Executions go on into the host, or are the host's whole run.
  bool runsHost() const { return continuation.goesOn || plan.isOfInputs(); }
  /// The last execution went past the point's return, into the host.
  bool hasLeftCall() const { return continuation.hasLeftCall; }
  /// So has it, or it has run the whole host from main.
  bool hasRunHost() const { return hasLeftCall() || plan.isOfInputs(); }
  /// The last execution lacked a thread or a function. A host that waits after
  /// the return, as a server does, is not cut short.
  bool isCutShort() const {
    return execution.isUnfinished() &&
           !(execution.ending == sandbox::Ending::Blocked && hasLeftCall());
  }

  /// Executions of any kind, in this process.
  std::uint64_t executionCount() const { return *executions; }
  /// The input that stands for the captured call.
  std::string seed() const {
    return encodeInput(plan.layout, captured, captured);
  }

  /// Each field's bytes, or the captured ones where the input has none.
  std::vector<std::string> fieldsOf(std::string_view input) const;

  /// What the point returned in the last execution, as a signed number.
  std::optional<Wide> lastResult() const;
  /// What the point returned in the last unchanged call.
  std::optional<Wide> capturedResult;
  /// Whether the last result and the captured one differ in sign or in being
  /// zero, which is how programs tell success from failure.
  bool hasOtherOutcome() const;

  /// Of the last execution; empty for the unchanged call.
  const std::vector<FieldValue> &lastValues() const { return values; }
  /// Of the guessed numbers, the first that the last execution changed, or
  /// null.
  const Field *changedGuess() const;
  bool hasChangedCommandLine() const {
    return std::ranges::any_of(values, &FieldValue::isChanged);
  }
  /// The input with every guessed number, the command line, the size of the
  /// pieces and the schedule set back to their captured values.
  std::string withoutGuessedNumbers(std::string_view input) const;

  /// The argument whose new block the last execution overran, or null.
  const Field *overrunArgument() const;

  using KeptCounters = gsl::final_action<std::function<void()>>;
  /// At the end of its scope, puts the coverage counters back as they are now,
  /// so that libFuzzer sees those of one execution only. It cannot be nested.
  KeptCounters keepCounters();
  void clearCounters();
  /// The optimised files.
  std::vector<sandbox::SpentCounters::Code> countingCode() const;
  /// For Flavour::Quick. Adds the library's lines: those whose flags are set,
  /// or else all of them.
  void addLines(bool onlyReached, Lines &lines) const;

  /// Constants for the dictionary, from the library's files that have run.
  Texts dictionaryWords() const;
  /// With "$NAME" for each value of the environment, as reports get uploaded.
  std::string redact(std::string text);

  /// Metered code notes which arguments of a function were null, or pointed
  /// into a fuzzed buffer. Returns the bits for the frame's function that the
  /// unchanged run did not set; nothing if none are noted.
  std::optional<std::uint8_t> newArgumentBits(const Frame &frame) const;

  /// Whether that function's first pointer led to a block from another
  /// allocating call than it last did in the unchanged run.
  bool gotOtherKindOfObject(const Frame &frame) const;

  /// The first pointer argument in the last call of a JIT frame's function; 0
  /// if that is not known.
  Address firstPointerOf(const Frame &frame) const;

  const Setup &setup;
  const Plan &plan = setup.plan;
  const Texts &captured = setup.captured;
  const Image &image;
  const Snapshot &snapshot;
  const Surroundings &surroundings;
  const DefinedFunction &point;
  const LibraryScope library;
  sandbox::Sandbox sandbox;
  std::vector<CompiledFile> files;
  LinkedFiles linked;
  Symbolizer symbolizer{files, linked.text};
  StackReader stacks{image,   snapshot,   sandbox.nativeSymbols(),
                     library, symbolizer, files,
                     linked};
  const Tiers tiers;
  sandbox::Feedback feedback;
  /// Where there are domains of waypoints.
  std::unique_ptr<sandbox::KeyReader> keys;
  /// Where the plan has drivers. Their trial changes this copy.
  synthesis::Drivers drivers;
  std::unique_ptr<synthesis::SequenceCodec> codec;
  std::unique_ptr<sandbox::Caller> caller;
  /// Of the last execution.
  synthesis::Sequence sequence;
  /// With both tiers: the files that have run as quick code, and in how many
  /// executions any has.
  Sources quickSources;
  std::uint64_t quickRuns = 0;
  /// For the executions of a whole input.
  std::uint32_t failingAllocation = plan.failingAllocation;
  /// Whether the judge may repeat a timeout, which takes all of its time again.
  bool mayRepeatHangs = false;
  /// Its `undefined` and `variation` go for every execution that has none, so
  /// that a silent fault ends them as any other does.
  sandbox::Traps usualTraps;
  /// For Variations::spared.
  std::vector<sandbox::SparedBytes> spared;
  /// How many more accesses of native code may be checked.
  std::uint64_t nativeChecksLeft = UINT64_MAX;

private:
  /// A file, and a position in its `withNullArguments`.
  using Noted = std::pair<std::size_t, std::size_t>;
  std::optional<Noted> findNoted(const Frame &frame) const;
  Address lastPointerOf(Noted function) const;
  std::optional<sandbox::BlockInfo> lastObjectOf(Noted function) const;

  const sandbox::Execution &execute(const Layout &layout,
                                    const std::vector<FieldValue> &given,
                                    std::uint32_t failing = 0,
                                    sandbox::Traps traps = {});

  const sandbox::Execution &executeSequence(sandbox::Traps traps);
  /// `runOnce` is called as often as the traps need.
  void executeWith(sandbox::Traps wanted, std::uint32_t failing,
                   const std::function<void()> &runOnce);
  void beginExecution(std::uint32_t failing, sandbox::Traps traps);
  void endExecution();

  std::atomic<std::uint64_t> *executions = nullptr;
  /// For each file, as the first unchanged run left them.
  std::vector<std::string> capturedNulls;
  std::map<Noted, sandbox::BlockInfo> capturedObjects;
  std::vector<FieldValue> values;
  std::string savedCounters;
  bool hasTimedStart = false;
  std::optional<SecretFinder> secrets;
  std::optional<std::vector<sandbox::Refusal>> unchangedRefusals;
  /// What the last execution was given, if a system call was refused in it.
  /// Nothing for a sequence.
  std::optional<std::pair<Layout, std::vector<FieldValue>>> lastGiven;
};

} // namespace invivo::worker
