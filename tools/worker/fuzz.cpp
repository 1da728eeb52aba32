// A turn of fuzzing.
#include "sandbox/checks/fake_stack.h"
#include "sandbox/fuzzer_bridge.h"
#include "sandbox/guest/signals.h"
#include "tools/worker/self_check.h"
#include "tools/worker/starting_inputs.h"
#include "tools/worker/tasks.h"
#include "tools/worker/verdict.h"

#include <chrono>
#include <cmath>

namespace invivo::worker {
namespace {

using sandbox::continuation;
using sandbox::Ending;
using sandbox::execution;

class FuzzLoop {
public:
  FuzzLoop(Session &session, Status &status)
      : session(session), status(status), known(session.request.knownFindings) {
    if (session.request.hasHung)
      shortenTimeout();
  }

  void endLoading() {
    status.loadingRuns = executions;
    status.loadingSeconds = status.seconds.load();
    status.hasLoaded = true;
  }

  /// Returns whether libFuzzer may keep the input.
  bool test(std::string_view input) {
    // Here, not after the run, so that libFuzzer has saved the last input.
    if (isBudgetSpent())
      finishSlice();
    run(input);
    status.executions.store(++executions, std::memory_order_relaxed);
    for (const long number : execution.refusedCalls())
      ++refusedCalls[number];
    if (isUnfinished())
      ++unfinished;
    const bool hasFaulted = execution.ending == Ending::Faulted;
    const bool hangs =
        execution.ending == Ending::OutOfTime ||
        (hasFaulted && execution.fault.kind == sandbox::Fault::Timeout);
    hangCount += hangs ? 1 : 0;
    // Tests fail on most inputs, and those are worth as much as any other.
    const bool mayKeep = !(hasFaulted && noteFault(input)) && !hangs;
    if (mayKeep && !status.hasLoaded.load(std::memory_order_relaxed))
      judge.add(input, session.linked.code);
    return mayKeep;
  }

  /// For an input that libFuzzer keeps, and so is likely to differ from the
  /// rest.
  void checkFully(std::string_view input) {
    if (std::exchange(sandbox::usesFakeStack, 1) != 0 && !wasShort)
      return;
    sandbox::Sandbox::setUntil(session.request.plan.until);
    session.run(input);
    noteFault(input);
  }

  /// Returns whether it is a crash that the input must not be kept for.
  bool noteFault(std::string_view input) {
    auto finding = identifyFault(session);
    if (!finding)
      return false;
    if (execution.fault.kind == sandbox::Fault::Timeout)
      shortenTimeout();
    const bool isHostsFault = finding->isHostsFault;
    if (!known.contains(finding->id) &&
        known
            .insert(session.changedGuess() ? doubtedId(finding->id)
                                           : finding->id)
            .second)
      report(std::move(*finding), input);
    return !isHostsFault;
  }

private:
  /// A point has one timeout finding, so further hangs are only a waste of
  /// time.
  void shortenTimeout() const {
    sandbox::timeoutMicroseconds = static_cast<std::uint64_t>(
        session.request.plan.limits.timeoutSeconds * 1e6 / 100);
  }

  /// With the host's own options, where the fault does not need others.
  void report(Finding finding, std::string_view input) {
    finding.input = input;
    if (session.changedGuess()) {
      const std::string plain = session.withoutGuessedNumbers(input);
      session.run(plain);
      if (auto again = identifyFault(session);
          again && again->kind == finding.kind &&
          again->function == finding.function) {
        if (!known.insert(again->id).second)
          return;
        finding = std::move(*again);
        finding.input = plain;
      }
    }
    send({.kind = Reply::Kind::Found, .finding = std::move(finding)});
  }

  /// Shares the work between the two distances, by steps and so repeatably.
  void run(std::string_view input) {
    const double share = session.request.shortShare;
    wasShort = shortCredit > 0;
    sandbox::Sandbox::setUntil(wasShort ? Until() : session.request.plan.until);
    session.run(input);
    constexpr double stepsOfRestore = 100;
    // With only a number of runs to spend, a short one is no cheaper.
    const bool countsRuns = session.request.runs != UINT64_MAX &&
                            std::isinf(session.request.seconds);
    const double work =
        countsRuns ? 1
                   : stepsOfRestore +
                         static_cast<double>(continuation.stepsOfCall() +
                                             continuation.stepsAfterCall());
    // The starting inputs always go as far as the plan.
    if (status.hasLoaded.load(std::memory_order_relaxed))
      shortCredit += wasShort ? -work : work * share / (1 - share);
  }

  bool isBudgetSpent() {
    const std::chrono::duration<double> elapsed =
        std::chrono::steady_clock::now() - start;
    status.seconds.store(elapsed.count(), std::memory_order_relaxed);
    constexpr unsigned mostHangs = 20;
    return (session.request.yieldsToOthers && hangCount >= mostHangs) ||
           executions >= session.request.runs ||
           elapsed.count() >= session.request.seconds || status.shouldStop;
  }

  [[noreturn]] void finishSlice() {
    Reply reply{.unfinished = unfinished,
                .usefulInputs = judge.useful,
                .redundantInputs = judge.redundant};
    for (const auto &[number, count] : refusedCalls)
      reply.refusedCalls[systemCallName(number)] = count;
    finish(reply);
  }

  Session &session;
  Status &status;
  std::set<std::string> known;
  StartingInputs judge{session.request.corpusFolders.front()};
  unsigned hangCount = 0;
  double shortCredit = 0;
  bool wasShort = false;
  std::chrono::steady_clock::time_point start =
      std::chrono::steady_clock::now();
  std::uint64_t executions = 0;
  std::uint64_t unfinished = 0;
  std::map<long, std::uint64_t> refusedCalls;
};

} // namespace

void fuzz(Session &session, Status &status) {
  const Request &request = session.request;
  if (auto objection = checkSnapshot(session)) {
    if (auto &finding = objection->finding;
        finding && !request.knownFindings.contains(finding->id)) {
      finding->input = session.seed();
      send({.kind = Reply::Kind::Found, .finding = std::move(finding)});
    }
    finish({Reply::Kind::Unsuitable, objection->reason});
  }
  std::uint64_t inputCount = 0;
  for (const std::string &folder : request.corpusFolders)
    inputCount += listInputs(folder).size();
  FuzzLoop loop(session, status);
  sandbox::FuzzerOptions options{
      .layout = request.plan.layout,
      .captured = request.captured,
      .corpusFolders = request.corpusFolders,
      .inputCount = inputCount,
      .dictionary = request.dictionary,
      .maxLength = request.maxLength,
      .seed = request.seed,
      .scratchFolder = request.scratchFolder,
      .onCorpusChange =
          [&](const std::string &name, std::optional<std::string> bytes) {
            if (bytes)
              loop.checkFully(*bytes);
            send({.kind = Reply::Kind::CorpusChanged,
                  .message = name,
                  .input = std::move(bytes)});
          },
      .onLoaded = [&] { loop.endLoading(); }};
  sandbox::runFuzzer(options, session.linked.code,
                     [&](std::string_view input) { return loop.test(input); });
}

} // namespace invivo::worker
