// Reads a crash's stacks, objects and call out of the guest, into plain values.
#include "capture/collector/code/function_names.h"
#include "tools/triage/identity/hangs.h"
#include "tools/triage/triage.h"
#include "typesys/support/text.h"

#include <sstream>

namespace invivo::worker {

namespace {

using Event = CallStack::Event;

StackFrame shown(StackFrame frame) {
  frame.function = demangled(frame.function);
  return frame;
}

std::string firstOperandOf(const sandbox::FaultDetails &fault) {
  return fault.kind == sandbox::Fault::Undefined &&
                 isConversion(static_cast<Operation>(fault.operation))
             ? fmt::format("{}", std::bit_cast<double>(fault.operands[0]))
             : std::to_string(fault.operands[0]);
}

class CrashReader {
public:
  explicit CrashReader(Session &session)
      : session(session), diagnosis(session.sandbox.diagnose()) {}

  Crash read() && {
    const sandbox::Execution &execution = session.execution;
    const sandbox::FaultDetails &fault = execution.fault;
    crash = {fault.kind,
             fault.access,
             fault.address,
             fault.size,
             fault.function ? fault.function : "",
             fault.source,
             fault.heaviestBytes,
             fault.operation,
             {session.redact(firstOperandOf(fault)),
              session.redact(std::to_string(fault.operands[1]))},
             diagnosis.address,
             execution.trace.frames.front().stackPointer,
             session.heap.bytesInUse(),
             session.plan.limits.timeoutSeconds,
             session.plan.limits.memoryMegabytes};
    std::istringstream errors(
        fault.kind == sandbox::Fault::Abort
            ? session.redact(std::string(execution.lastErrors()))
            : "");
    for (std::string line; std::getline(errors, line);)
      crash.lastErrors.push_back(line);
    addStack(Event::Fault, execution.trace, readFaultStack(session).frames);
    addObjects();
    // A leak's execution stops at the allocation, so the failed allocation's
    // stack may be from an earlier run.
    if (session.heap.failingAllocation != 0 &&
        session.heap.watch.failed.depth != 0 &&
        (session.heap.hasFailedAllocation() ||
         fault.kind == sandbox::Fault::Leak))
      addStack(Event::FailedAllocation, session.heap.watch.failed);
    addCall();
    return std::move(crash);
  }

private:
  void addStack(Event event, const sandbox::Trace &trace) {
    addStack(event, trace, session.stacks.read(trace));
  }

  void addStack(Event event, const sandbox::Trace &trace, Stack frames) {
    constexpr std::size_t mostFrames = 48;
    CallStack &stack = crash.stacks.emplace_back(CallStack{event});
    if (event == Event::Fault && !crash.libcFunction.empty() && trace.depth > 0)
      stack.frames.push_back(
          {trace.frames.front().address, crash.libcFunction});
    for (const Frame *frame : frames)
      if (stack.frames.size() < mostFrames)
        stack.frames.push_back(shown(*frame));
      else
        stack.gapAfter = mostFrames;
    if (trace.isWithinCall && !session.caller)
      std::ranges::transform(session.snapshot.callers,
                             std::back_inserter(stack.frames), shown);
  }

  void addEarlierStack(Event event, Address returnAddress) {
    CallStack &stack = crash.stacks.emplace_back(CallStack{event, true});
    if (const auto &calls = session.snapshot.heapCalls;
        calls.contains(returnAddress))
      std::ranges::transform(calls.at(returnAddress),
                             std::back_inserter(stack.frames), shown);
  }

  /// The argument and function for which a block was made; empty for none.
  std::string purposeOf(Address block) const {
    const auto describe = [](const std::string &name,
                             const std::string &function) {
      return fmt::format("the argument '{}' of {}", name, function);
    };
    const Plan &plan = session.plan;
    if (const Field *field = session.sandbox.fieldAt(plan.layout, block))
      return describe(field->name, plan.function);
    if (!session.caller)
      return {};
    const synthesis::Transcript &transcript = session.caller->transcript;
    for (const synthesis::MadeCall &call : transcript.calls) {
      const synthesis::Driver &driver =
          session.drivers.all[session.sequence.calls[call.position].driver];
      for (std::size_t i = 0; i < driver.arguments.size(); ++i)
        if (transcript.valuesOf(call, driver)[i].block.begin == block)
          return describe(driver.arguments[i].name, driver.function);
    }
    return session.heap.watch.allocated.depth == 0 ? "a part of an argument"
                                                   : "";
  }

  void addBlock(const sandbox::BlockInfo &block) {
    if (block.captured && block.captured->state == HeapBlock::State::Freed)
      addEarlierStack(Event::Freed, block.captured->freedBy);
    else if (block.isFreed)
      addStack(Event::Freed, session.heap.watch.freed);
    const Event allocated =
        block.isFreed ? Event::AllocatedAndFreed : Event::Allocated;
    const std::string purpose =
        block.captured ? "" : purposeOf(block.range.begin);
    if (block.captured)
      addEarlierStack(allocated, block.captured->allocatedBy);
    else if (purpose.empty())
      addStack(allocated, session.heap.watch.allocated);
    crash.objects.push_back({.range = block.range, .purpose = purpose});
  }

  void addOrigin(const sandbox::Variations::Origin &origin) {
    const auto block = session.heap.findNear(origin.block.begin);
    if (origin.name) {
      const auto frames = session.stacks.read(origin.trace);
      crash.objects.push_back(
          {.kind = MemoryObject::Kind::Local,
           .name = origin.name,
           .frame = frames.empty() ? std::nullopt
                                   : std::optional(shown(*frames.front()))});
    } else if (block && block->captured) {
      addEarlierStack(Event::Allocated, block->captured->allocatedBy);
      crash.objects.push_back({.range = block->range});
    } else {
      addStack(Event::Allocated, origin.trace);
      crash.objects.push_back({.range = origin.block});
    }
  }

  void addObjects() {
    const sandbox::FaultDetails &fault = session.execution.fault;
    if (fault.kind == sandbox::Fault::Uninitialised)
      addOrigin(session.variations.origin);
    if (fault.kind == sandbox::Fault::OutOfBounds)
      crash.objects.push_back(
          {static_cast<Overrun>(fault.operation) == Overrun::Container
               ? MemoryObject::Kind::Container
               : MemoryObject::Kind::Member,
           fault.name,
           {0, static_cast<Address>(fault.operands[0])}});
    if (diagnosis.block)
      addBlock(*diagnosis.block);
    if (const auto &global = diagnosis.global)
      crash.objects.push_back(
          {global->isThreadLocal ? MemoryObject::Kind::ThreadLocal
                                 : MemoryObject::Kind::Global,
           demangled(global->name),
           {global->address, global->address + global->size}});
    if (const auto &variable = diagnosis.variable) {
      const auto &frames =
          session.symbolizer.symbolize(variable->functionStart);
      crash.objects.push_back(
          {MemoryObject::Kind::Local, variable->name, variable->range,
           frames.empty() ? std::nullopt
                          : std::optional(shown(frames.back()))});
    }
  }

  void addCall() {
    FaultyCall &call = crash.call;
    call.function = session.caller ? qualifiedName(session.point.linkageName)
                                   : session.plan.function;
    Texts words;
    std::ranges::transform(session.snapshot.process.command,
                           std::back_inserter(words), shellWord);
    call.command = session.redact(joined(words, " "));
    for (const StackFrame &frame : session.snapshot.callers)
      if (!session.plan.isOfInputs() &&
          (call.callers.empty() || call.callers.back().function != "main"))
        call.callers.push_back(shown(frame));
    if (!session.caller)
      return;
    call.kind = session.sequence.followsCapturedCall
                    ? FaultyCall::Kind::SynthesizedAfter
                    : FaultyCall::Kind::SynthesizedInstead;
    for (const std::string &statement : describeCalls(
             session.drivers, session.sequence, session.caller->transcript))
      call.statements.push_back(session.redact(statement));
  }

  Session &session;
  const sandbox::Diagnosis diagnosis;
  Crash crash;
};

} // namespace

bool completeFinding(Session &session, Reproducer &reproducer, Finding &finding,
                     MaybeInput input, MaybeInput nearest) {
  Texts remarks;
  // A timeout is not run again, as that would take all of its time.
  if (session.execution.fault.kind == sandbox::Fault::Timeout) {
    finding.crash = CrashReader(session).read();
    judge(session, input, finding);
  } else {
    const auto block = session.sandbox.diagnose().block;
    remarks = judge(session, input, finding);
    if (input && !finding.isDoubtful())
      addKin(session, reproducer, *input, finding);
    if (nearest)
      if (const auto same = reproducer.findLike(finding, nearest);
          !same || !same->isSameBug(finding))
        nearest.reset();
    const auto stopWatching =
        gsl::finally([&] { session.heap.watch.block = 0; });
    // One more execution records where that block is allocated and freed.
    session.heap.watch.block = block ? block->range.begin : 0;
    if (!reproducer.findLike(finding, input) ||
        (finding.isUninitialised() && !VariedRuns(session, input).findOrigin()))
      return false;
    if (finding.isUndefined() && !reproducer.decision.empty())
      remarks.insert(remarks.begin(), reproducer.decision);
    finding.crash = CrashReader(session).read();
  }
  finding.crash->remarks = std::move(remarks);
  if (input && !session.caller)
    describeArguments(session, *input, nearest, finding.crash->call);
  return true;
}

} // namespace invivo::worker
