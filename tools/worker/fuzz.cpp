// A turn of fuzzing, and counting the lines that its corpus reaches.
#include "sandbox/checks/fake_stack.h"
#include "sandbox/fuzzer_bridge.h"
#include "sandbox/guest/signals.h"
#include "tools/worker/self_check.h"
#include "tools/worker/tasks.h"
#include "tools/worker/verdict.h"

#include <chrono>

namespace invivo::worker {
namespace {

using sandbox::Ending;
using sandbox::execution;

class FuzzLoop {
public:
  FuzzLoop(Session &session, Status &status)
      : session(session), status(status), known(session.request.knownFindings) {
  }

  /// Returns whether libFuzzer may keep the input.
  bool test(std::string_view input) {
    // Here, not after the run, so that libFuzzer has saved the last input.
    if (isBudgetSpent())
      finishSlice();
    session.run(input);
    status.executions.store(++executions, std::memory_order_relaxed);
    for (const long number : execution.refusedCalls())
      ++refusedCalls[number];
    if (isUnfinished())
      ++unfinished;
    if (execution.ending != Ending::Faulted)
      return execution.ending != Ending::OutOfTime;
    // Tests fail on most inputs, and those are worth as much as any other.
    return !noteFault(input) && execution.fault.kind != sandbox::Fault::Timeout;
  }

  /// For an input that libFuzzer keeps, and so is likely to differ from the
  /// rest.
  void checkFully(std::string_view input) {
    if (std::exchange(sandbox::usesFakeStack, 1) != 0)
      return;
    session.run(input);
    noteFault(input);
  }

  /// Returns whether it is a crash that the input must not be kept for.
  bool noteFault(std::string_view input) {
    auto finding = identifyFault(session);
    if (!finding)
      return false;
    // A point has one timeout finding, so further hangs are only a waste of
    // time.
    if (execution.fault.kind == sandbox::Fault::Timeout)
      sandbox::timeoutMicroseconds = static_cast<std::uint64_t>(
          session.request.plan.limits.timeoutSeconds * 1e6 / 100);
    const bool isHostsFault = finding->isHostsFault;
    if (known.insert(finding->id).second) {
      finding->input = input;
      send({.kind = Reply::Kind::Found, .finding = std::move(finding)});
    }
    return !isHostsFault;
  }

private:
  bool isBudgetSpent() {
    const std::chrono::duration<double> elapsed =
        std::chrono::steady_clock::now() - start;
    status.seconds.store(elapsed.count(), std::memory_order_relaxed);
    return executions >= session.request.runs ||
           elapsed.count() >= session.request.seconds || status.shouldStop;
  }

  [[noreturn]] void finishSlice() {
    Reply reply{.unfinished = unfinished};
    for (const auto &[number, count] : refusedCalls)
      reply.refusedCalls[systemCallName(number)] = count;
    finish(reply);
  }

  Session &session;
  Status &status;
  std::set<std::string> known;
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
  if (faultOfWrongGuess(session)) {
    FuzzLoop(session, status).noteFault(session.seed());
    finish({Reply::Kind::Unsuitable, wrongGuess});
  }
  FuzzLoop loop(session, status);
  sandbox::FuzzerOptions options{
      .corpusFolders = request.corpusFolders,
      .dictionary = request.dictionary,
      .maxLength = request.maxLength,
      .seed = request.seed,
      .scratchFolder = request.scratchFolder,
      .onCorpusChange = [&](const std::string &name,
                            std::optional<std::string> bytes) {
        if (bytes)
          loop.checkFully(*bytes);
        send({.kind = Reply::Kind::CorpusChanged,
              .message = name,
              .input = std::move(bytes)});
      }};
  for (const std::string &folder : request.corpusFolders)
    options.inputCount += listInputs(folder).size();
  sandbox::runFuzzer(options, session.linked.code,
                     [&](std::string_view input) { return loop.test(input); });
}

Reply measureLines(Session &session, Status &status) {
  Reply reply;
  session.addLines(false, reply.coverage.total);
  session.runUnchanged();
  session.addLines(true, reply.coverage.captured);
  for (const std::string &folder : session.request.corpusFolders)
    for (const Path &file : listInputs(folder))
      if (const auto input = readFile(file, maxInputSize)) {
        session.run(*input);
        ++status.executions;
      }
  session.addLines(true, reply.coverage.fuzzed);
  return reply;
}

} // namespace invivo::worker
