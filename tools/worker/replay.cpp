// One input, for its report. Only here are the doubts looked into that take
// further executions.
#include "capture/image/snapshot_call.h"
#include "sandbox/checks/fake_stack.h"
#include "sandbox/checks/shadow.h"
#include "tools/worker/guesses.h"
#include "tools/worker/report.h"
#include "tools/worker/tasks.h"
#include "tools/worker/verdict.h"
#include "typesys/captured_fields.h"

namespace invivo::worker {
namespace {

using sandbox::continuation;
using sandbox::Ending;
using sandbox::execution;
using sandbox::Fault;

constexpr const char *staleOriginal =
    "the host goes on to use its own copy of the argument, which still has the "
    "captured content and size";

/// Where the host has the bytes of a fuzzed argument; empty for other kinds.
AddressRange originalOf(const Session &session, std::size_t field) {
  const Field &argument = session.request.plan.layout[field];
  if (!argument.isInMemory() || argument.storage != Field::Storage::Borrowed)
    return {};
  const Address start =
      capturedStart(argument, SnapshotCall(session.image, session.snapshot))
          .value_or(0);
  if (start == 0)
    return {};
  return {start, start + session.request.captured[field].size() +
                     terminatorSize(argument)};
}

/// Whether the host mixes its own buffer with what came of the fuzzed one, as
/// when it reads a header in one call and the data in the next. No real run has
/// two versions of one buffer.
bool mixesVersions(Session &session, const std::string &input) {
  const sandbox::Diagnosis diagnosis = session.sandbox.diagnose();
  for (std::size_t i = 0; i < session.request.captured.size(); ++i) {
    const AddressRange original = originalOf(session, i);
    if (original.size() == 0)
      continue;
    // An offset into the one, applied to the other.
    if ((diagnosis.block && !diagnosis.block->isFreed &&
         diagnosis.block->range.contains(original.begin) &&
         diagnosis.kind == "heap-buffer-overflow") ||
        (diagnosis.global &&
         original.begin - diagnosis.global->address < diagnosis.global->size &&
         diagnosis.kind == "global-buffer-overflow"))
      return true;
    const AddressRange forbidden = {
        original.begin, alignUp(original.end, sandbox::shadowGranule)};
    session.sandbox.forbidden = forbidden;
    session.run(input);
    session.sandbox.forbidden = {};
    // A buffer that has been filled again holds the next input.
    const std::string &captured = session.request.captured[i];
    if (execution.ending == Ending::Faulted &&
        execution.fault.kind == Fault::PoisonedAccess &&
        execution.fault.access == sandbox::Access::Read &&
        forbidden.contains(session.sandbox.diagnose().address) &&
        captured == std::string_view(pointerAt<char>(original.begin),
                                     captured.size()) &&
        input != session.seed())
      return true;
  }
  return false;
}

/// The input with each field cut or filled up to its captured size.
std::string withCapturedSizes(const Session &session,
                              const std::string &input) {
  std::vector<std::string> fields = session.request.captured;
  std::vector<FieldValue> values;
  decodeInput(session.request.plan.layout, input, session.request.captured,
              values);
  for (std::size_t i = 0; i < fields.size(); ++i)
    values[i].bytes.copy(fields[i].data(), fields[i].size());
  return encodeInput(fields);
}

/// Whether the host applies its own length or address to a pointer into the
/// fuzzed buffer. Then the fault needs another size than the captured one, or
/// comes of moving the captured bytes alone.
bool mixesBounds(Session &session, const std::string &input,
                 const Finding &finding) {
  if (finding.kind == "heap-use-after-free" ||
      !isOnFuzzedBufferFromHost(session))
    return false;
  const auto recurs = [&](const std::string &variant) {
    session.run(variant);
    const auto again = identifyFault(session);
    return again && again->id == finding.id;
  };
  if (!recurs(withCapturedSizes(session, input)))
    return true;
  return recurs(session.seed());
}

/// After an execution of the input.
bool mixesWithOriginal(Session &session, const std::string &input,
                       const Finding &finding) {
  if (!continuation.hasLeftCall)
    return false;
  // The real run had only one version.
  session.runUnchanged();
  if (const auto real = identifyFault(session); real && real->id == finding.id)
    return false;
  session.run(input);
  if (mixesBounds(session, input, finding))
    return true;
  session.run(input);
  return mixesVersions(session, input);
}

Reply describeCleanRun() {
  Reply reply{.message = describeEnding(), .unfinished = isUnfinished()};
  if (execution.ending == Ending::Exited ||
      execution.ending == Ending::Killed ||
      (execution.ending == Ending::Faulted &&
       execution.fault.kind == Fault::Abort))
    reply.hostStatus = execution.status;
  return reply;
}

void addWritings(Reply &reply) {
  sandbox::Writings writings = sandbox::collectWritings();
  reply.output = std::move(writings.output);
  reply.errors = std::move(writings.errors);
  reply.files = std::move(writings.files);
}

} // namespace

Reply replay(Session &session) {
  std::optional<std::string> input = session.request.input;
  sandbox::keepsOutput = !input;
  const auto run = [&] {
    input ? session.run(*input) : session.runUnchanged();
    return identifyFault(session);
  };
  if (input && continuation.goesOn)
    session.runUnchanged();
  auto finding = run();
  // Most of fuzzing goes without, which leaves other garbage in locals.
  if (!finding && input && execution.fault.kind != Fault::Timeout) {
    sandbox::usesFakeStack = 0;
    finding = run();
  }
  // The real run's own error can be in where its buffer is.
  if (!finding && input == session.seed()) {
    input.reset();
    sandbox::usesFakeStack = 1;
    finding = run();
    if (finding && !isMemoryError(*finding)) {
      input = session.seed();
      finding = run();
    }
  }
  Reply reply = finding ? Reply() : describeCleanRun();
  for (const long number : execution.refusedCalls())
    reply.refusedCalls[systemCallName(number)] = 1;
  if (sandbox::keepsOutput)
    addWritings(reply);
  if (!finding)
    return reply;

  if (execution.fault.kind != Fault::Timeout) {
    if (const auto block = session.sandbox.diagnose().block)
      sandbox::heap.watch.block = block->range.begin;
    if (input && finding->doubt.empty() &&
        mixesWithOriginal(session, *input, *finding))
      finding->doubt = staleOriginal;
    if (input)
      if (const std::string doubt = doubtFromGuess(session, *input, *finding);
          !doubt.empty())
        finding->doubt = doubt;
    if (!run())
      return {.message = "the call failed once, but not when it was repeated"};
  }
  finding->report = writeReport(session, *finding);
  finding->input = session.request.input.value_or("");
  reply.finding = std::move(finding);
  return reply;
}

} // namespace invivo::worker
