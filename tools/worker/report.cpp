#include "tools/worker/report.h"

#include "capture/collector/function_names.h"
#include "capture/image/environment.h"
#include "tools/worker/identity.h"
#include "typesys/support/text.h"

#include <sstream>

namespace invivo::worker {
namespace {

using sandbox::Access;
using sandbox::Diagnosis;
using sandbox::execution;
using sandbox::Fault;
using sandbox::Trace;

class ReportWriter {
public:
  explicit ReportWriter(Session &session)
      : session(session), diagnosis(session.sandbox.diagnose()) {}

  std::string write(const Finding &finding, const Context &context) && {
    describeFault(finding.kind);
    writeStack(execution.trace, readFaultStack(session).frames,
               execution.fault.function);
    if (diagnosis.block)
      describeBlock(*diagnosis.block);
    if (const auto &global = diagnosis.global)
      describeObject(
          {global->address, global->address + global->size},
          fmt::format("global variable '{}'", demangled(global->name)));
    if (const auto &variable = diagnosis.variable)
      describeVariable(*variable);
    if (!text.ends_with("\n\n"))
      line("");
    describeFailedAllocation();
    if (session.caller)
      describeSequence();
    else
      for (const std::string &words : describeCall(session.request, context))
        line("{}", secrets.redact(words));
    describeHost();
    for (const std::string &remark : context.remarks)
      line("NOTE: {}", remark);
    if (!finding.doubt.empty())
      line("NOTE: doubtful, because {}", secrets.redact(finding.doubt));
    if (!text.ends_with("\n\n"))
      line("");
    line("SUMMARY: invivo: {} {}:{} in {}", finding.kind, finding.file,
         finding.line, finding.function);
    return std::move(text);
  }

private:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args &&...args) {
    text += printable(fmt::format(format, std::forward<Args>(args)...)) + '\n';
  }

  void describeFault(const std::string &kind) {
    const sandbox::FaultDetails &fault = execution.fault;
    const Limits &limits = session.request.plan.limits;
    const std::string heading = "==invivo==ERROR: " + kind;
    const char *access = fault.access == Access::Write ? "WRITE" : "READ";
    switch (fault.kind) {
    case Fault::PoisonedAccess:
    case Fault::NegativeSize:
      line("{} on address {:#x}", heading, diagnosis.address);
      line("{} of size {} at {:#x}", access,
           static_cast<std::int64_t>(fault.size), fault.address);
      break;
    case Fault::DoubleFree:
    case Fault::BadFree:
      line("{} of address {:#x}{}", heading, fault.address,
           fault.kind == Fault::BadFree ? ", which malloc did not return" : "");
      break;
    case Fault::WrongRelease:
      line("{} on address {:#x}: {} does not match how it was allocated",
           heading, fault.address, fault.function);
      break;
    case Fault::WrongDeleteSize:
      line("{} on address {:#x}: it is deleted as an object of {} bytes",
           heading, fault.address, fault.size);
      break;
    case Fault::Overlap:
      line("{}: memory ranges [{:#x},{:#x}) and [{:#x},{:#x}) overlap", heading,
           fault.address, fault.address + fault.size, fault.source.begin,
           fault.source.end);
      break;
    case Fault::Segv:
      if (fault.address == 0 && fault.access == Access::Unknown)
        line("{} on an unknown address", heading);
      else
        line("{} on address {:#x}", heading, fault.address);
      if (fault.access != Access::Unknown)
        line("The signal is caused by a {} memory access.", access);
      break;
    case Fault::Timeout:
      line("{}: one execution took more than {} s (see --timeout)", heading,
           limits.timeoutSeconds);
      break;
    case Fault::OutOfMemory:
      line(
          "{}: {} bytes more, on top of {} in use, exceed {} MB (see --memory)",
          heading, fault.size, sandbox::heap.bytesInUse(),
          limits.memoryMegabytes);
      if (fault.heaviestBytes != 0)
        line("{} bytes of those were allocated here:", fault.heaviestBytes);
      break;
    case Fault::Leak:
      line("{}: a block of {} is lost, which was allocated here:", heading,
           counted(fault.size, "byte"));
      break;
    case Fault::Undefined:
      if (fault.operation == '<')
        line("{}: a shift of a {}-bit value by {}", heading, fault.size,
             fault.operands[1]);
      else
        line("{}: {} {} {} does not fit a signed {}-bit integer", heading,
             fault.operands[0], fault.operation, fault.operands[1], fault.size);
      break;
    case Fault::Abort:
      line("{}", heading);
      writeErrorOutput();
      break;
    case Fault::StackOverflow:
    case Fault::Fpe:
      line("{}", heading);
      break;
    }
  }

  void writeErrorOutput() {
    std::istringstream output(
        secrets.redact(std::string(execution.lastErrors())));
    for (std::string said; std::getline(output, said);)
      line("  > {}", said);
  }

  void writeFrame(std::size_t number, const StackFrame &frame) {
    line("    #{} {:#x} in {}", number, frame.address, describeFrame(frame));
  }

  void writeStack(const Trace &trace) {
    writeStack(trace, session.stacks.read(trace), nullptr);
  }

  void writeStack(const Trace &trace, Stack frames, const char *libcFunction) {
    constexpr std::size_t mostFrames = 48;
    std::size_t number = 0;
    if (libcFunction && trace.depth > 0)
      writeFrame(number++, {trace.frames.front().address, libcFunction});
    for (const Frame *frame : frames) {
      if (number == mostFrames) {
        line("    ...");
        break;
      }
      writeFrame(number++, *frame);
    }
    if (trace.isWithinCall && !session.caller)
      for (const StackFrame &frame : session.snapshot.callers)
        writeFrame(number++, frame);
    line("");
  }

  void describeFailedAllocation() {
    // A leak's execution stops at its block, so this can be an earlier one's.
    if (session.failingAllocation == 0 || sandbox::heap.watch.failed.depth == 0)
      return;
    line("Allocation {} of the execution was made to fail, here:",
         session.failingAllocation);
    writeStack(sandbox::heap.watch.failed);
  }

  std::string capturedFunction() const {
    return session.caller ? qualifiedName(session.point.linkageName)
                          : session.request.plan.function;
  }

  void describeSequence() {
    line("Synthesized calls, which the host did not make, {} the captured call "
         "of {}:",
         session.sequence.followsCapturedCall ? "after" : "in place of",
         capturedFunction());
    for (const std::string &statement : describeCalls(
             session.drivers, session.sequence, session.caller->transcript))
      line("    {}", secrets.redact(statement));
    line("");
  }

  /// The argument and function for which a block was made; empty for none.
  std::string purposeOf(Address block) const {
    const auto describe = [](const std::string &name,
                             const std::string &function) {
      return fmt::format("the argument '{}' of {}", name, function);
    };
    const Plan &plan = session.request.plan;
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
    return sandbox::heap.watch.allocated.depth == 0 ? "a part of an argument"
                                                    : "";
  }

  void describeHost() {
    std::vector<std::string> words;
    std::ranges::transform(session.snapshot.process.command,
                           std::back_inserter(words), shellWord);
    line("The captured call of {} was made by {}, from:", capturedFunction(),
         secrets.redact(joined(words, " ")));
    for (const StackFrame &frame : session.snapshot.callers) {
      line("    {}", describeFrame(frame));
      if (frame.function == "main")
        break;
    }
    line("");
  }

  void describeObject(AddressRange range, const std::string &what) {
    const Address address = diagnosis.address;
    const auto [distance, relation] =
        address < range.begin ? std::pair(range.begin - address, "before")
        : address < range.end ? std::pair(address - range.begin, "inside of")
                              : std::pair(address - range.end, "after");
    line("{:#x} is located {} bytes {} {}-byte {} [{:#x},{:#x})", address,
         distance, relation, range.size(), what, range.begin, range.end);
  }

  void describeVariable(const sandbox::StackVariable &variable) {
    describeObject(variable.range,
                   variable.name.empty()
                       ? "stack variable"
                       : fmt::format("stack variable '{}'", variable.name));
    const auto &frames = session.symbolizer.symbolize(variable.functionStart);
    if (!frames.empty())
      line("in the frame of {}", describeFrame(frames.back()));
  }

  void describeEarlierCall(const char *verb, Address returnAddress) {
    line("{} before the capture, by:", verb);
    std::size_t number = 0;
    const auto &calls = session.snapshot.heapCalls;
    if (const auto call = calls.find(returnAddress); call != calls.end())
      for (const StackFrame &frame : call->second)
        writeFrame(number++, frame);
    line("");
  }

  void describeBlock(const sandbox::BlockInfo &block) {
    const auto &watch = sandbox::heap.watch;
    describeObject(block.range, "region");
    if (block.captured && block.captured->state == HeapBlock::State::Freed) {
      describeEarlierCall("freed", block.captured->freedBy);
    } else if (block.isFreed) {
      line("freed here:");
      writeStack(watch.freed);
    }
    const char *verb = block.isFreed ? "previously allocated" : "allocated";
    if (block.captured) {
      describeEarlierCall(verb, block.captured->allocatedBy);
    } else if (const std::string purpose = purposeOf(block.range.begin);
               !purpose.empty()) {
      line("{} by invivo for {}", verb, purpose);
      line("");
    } else {
      line("{} here:", verb);
      writeStack(watch.allocated);
    }
  }

  Session &session;
  Diagnosis diagnosis;
  /// Reports get uploaded.
  const SecretFinder secrets{session.image, session.snapshot};
  std::string text;
};

} // namespace

std::string writeReport(Session &session, const Finding &finding,
                        const Context &context) {
  return ReportWriter(session).write(finding, context);
}

} // namespace invivo::worker
