#include "tools/worker/tasks.h"

#include "sandbox/fuzzer_bridge.h"
#include "sandbox/guest/signals.h"
#include "tools/worker/report.h"

#include <unistd.h>

#include <chrono>

namespace invivo::worker {
namespace {

using sandbox::Ending;
using sandbox::execution;

void send(const Reply &reply) {
  if (!writeAll(ReplyPipe, encode(reply)))
    _exit(1);
}

/// The fault, if the captured bytes only cause one once they are moved to
/// allocations of the sizes that we guessed.
std::optional<Finding> faultOfWrongGuess(Session &session) {
  if (std::ranges::none_of(session.request.plan.layout, &Field::isGuess) ||
      session.runUnchanged().ending == Ending::Faulted)
    return std::nullopt;
  session.run(session.seed());
  return identifyFault(session);
}

constexpr const char *wrongGuess =
    "the captured call itself only fails once its arguments have the sizes "
    "that invivo guessed, so that guess may be wrong";

std::string describeEnding() {
  switch (execution.ending) {
  case Ending::Returned:
    return "the call returned";
  case Ending::Escaped:
    return "the call threw or jumped out to the host";
  case Ending::Exited:
    return "the call exited";
  case Ending::Blocked:
    return "the call waits for another thread, which a snapshot does not have";
  case Ending::Abandoned:
    return "the call needs a function that the host never loaded, or more "
           "memory than this machine gives";
  case Ending::Faulted:
    break;
  }
  return "the host's own code aborted, which is not a finding";
}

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
    if (execution.refusedCall >= 0)
      ++refusedCalls[execution.refusedCall];
    if (execution.ending == Ending::Blocked ||
        execution.ending == Ending::Abandoned)
      ++unfinished;
    if (execution.ending != Ending::Faulted)
      return true;
    noteFault(input);
    return false;
  }

  void noteFault(std::string_view input) {
    auto finding = identifyFault(session);
    // A point has one timeout finding, so further hangs are only a waste of
    // time.
    if (finding && execution.fault.kind == sandbox::Fault::Timeout)
      sandbox::timeoutMicroseconds = static_cast<std::uint64_t>(
          session.request.plan.limits.timeoutSeconds * 1e6 / 100);
    if (!finding || !known.insert(finding->id).second)
      return;
    finding->input = input;
    send({.kind = Reply::Kind::Found, .finding = std::move(finding)});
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

/// Adds the library's lines: those whose flags are set, or else all of them.
void addLines(const Session &session, bool onlyReached, Lines &lines) {
  for (std::size_t i = 0; i < session.files.size(); ++i) {
    const std::uint8_t *flag = pointerAt(session.linked.code.counters[i].begin);
    for (const auto &function : session.files[i].lines) {
      const bool counts =
          session.library.contains(function.file, function.linkageName);
      for (const auto &block : function.linesOfBlocks)
        if ((*flag++ != 0 || !onlyReached) && counts)
          lines[function.file].insert(block.begin(), block.end());
    }
  }
}

} // namespace

void finish(const Reply &reply) {
  send(reply);
  // Not exit: libFuzzer would take it for the target's.
  _exit(0);
}

void fuzz(Session &session, Status &status) {
  const Request &request = session.request;
  const Ending ending = session.runUnchanged().ending;
  if (ending == Ending::Blocked || ending == Ending::Abandoned)
    finish({Reply::Kind::Unsuitable, describeEnding()});
  if (faultOfWrongGuess(session)) {
    FuzzLoop(session, status).noteFault(session.seed());
    finish({Reply::Kind::Unsuitable, wrongGuess});
  }
  FuzzLoop loop(session, status);
  sandbox::runFuzzer({request.corpusFolders, request.dictionary,
                      request.maxLength, request.seed, request.scratchFolder},
                     session.linked.code,
                     [&](std::string_view input) { return loop.test(input); });
}

Reply replay(Session &session) {
  const std::optional<std::string> &input = session.request.input;
  const auto run = [&] {
    input ? session.run(*input) : session.runUnchanged();
    return identifyFault(session);
  };
  auto finding = run();
  if (!finding)
    return {.message = describeEnding(),
            .unfinished = execution.ending == Ending::Blocked ||
                          execution.ending == Ending::Abandoned};

  if (execution.fault.kind != sandbox::Fault::Timeout) {
    if (const auto block = session.sandbox.diagnose().block)
      sandbox::heap.watch.block = block->range.begin;
    if (const auto guessed = faultOfWrongGuess(session);
        input && guessed && guessed->id == finding->id)
      finding->doubt = wrongGuess;
    if (!run())
      return {.message = "the call failed once, but not when it was repeated"};
  }
  finding->report = writeReport(session, *finding);
  finding->input = input.value_or("");
  return {.finding = std::move(finding)};
}

Reply measureLines(Session &session, Status &status) {
  Reply reply;
  addLines(session, false, reply.coverage.total);
  session.runUnchanged();
  addLines(session, true, reply.coverage.captured);
  for (const std::string &folder : session.request.corpusFolders)
    for (const Path &file : listInputs(folder))
      if (const auto input = readFile(file, maxInputSize)) {
        session.run(*input);
        ++status.executions;
      }
  addLines(session, true, reply.coverage.fuzzed);
  return reply;
}

} // namespace invivo::worker
