#include "tools/worker/report.h"

#include "capture/collector/function_names.h"
#include "capture/image/compression.h"
#include "typesys/support/text.h"

#include <seccomp.h>

#include <sstream>

namespace invivo::worker {
namespace {

using sandbox::Access;
using sandbox::Diagnosis;
using sandbox::execution;
using sandbox::Fault;
using sandbox::Trace;

auto framesOf(const Trace &trace) {
  return std::span(trace.frames).first(trace.depth);
}

/// The frame that names the finding. Recursion runs out of stack anywhere in or
/// below its cycle, so there it is the cycle's first function by name.
const SourceFrame *chooseSite(Session &session) {
  std::map<std::string_view, std::pair<const SourceFrame *, unsigned>> seen;
  const SourceFrame *innermost = nullptr;
  for (const Trace::Frame &frame : framesOf(execution.trace))
    for (const SourceFrame &source :
         session.symbolizer.symbolize(frame.address)) {
      if (source.file.empty() || isStandardHeader(source.file))
        continue;
      if (execution.fault.kind != Fault::StackOverflow)
        return &source;
      innermost = innermost ? innermost : &source;
      auto &[outermost, count] = seen[source.function];
      outermost = &source;
      ++count;
    }
  constexpr unsigned cycleRepeats = 8;
  for (const auto &[name, entry] : seen)
    if (entry.second >= cycleRepeats)
      return entry.first;
  return innermost;
}

/// Holds no absolute line or path, so that it survives edits elsewhere and a
/// move.
std::string findingId(const Plan &plan, const std::string &kind,
                      const SourceFrame *site, bool isDoubtful) {
  const Fault fault = execution.fault.kind;
  // A loop is caught at any of its instructions, or of its callees'.
  const std::string place =
      !site || fault == Fault::Timeout
          ? plan.point.linkageName
          : fmt::format("{} {} {}", Path(site->file).filename().string(),
                        site->function,
                        fault == Fault::StackOverflow
                            ? 0
                            : site->line - site->functionLine);
  return contentId(fmt::format("{} {} {}", kind, place, isDoubtful))
      .substr(0, 8);
}

/// Programs often give up, or trust, where a real system would not have failed.
/// Corrupting memory on that path is a bug all the same.
std::string doubtFromSystemCall() {
  const Fault fault = execution.fault.kind;
  if (execution.refusedCall < 0 || fault == Fault::PoisonedAccess ||
      fault == Fault::DoubleFree || fault == Fault::BadFree)
    return {};
  return fmt::format("it follows the system call '{}', which invivo does not "
                     "carry out",
                     systemCallName(execution.refusedCall));
}

class ReportWriter {
public:
  explicit ReportWriter(Session &session)
      : session(session), diagnosis(session.sandbox.diagnose()) {}

  std::string write(const Finding &finding) && {
    describeFault(finding.kind);
    writeStack(execution.trace, execution.fault.function);
    if (diagnosis.block)
      describeBlock(*diagnosis.block);
    if (const auto &global = diagnosis.global)
      describeObject(
          {global->address, global->address + global->size},
          fmt::format("global variable '{}'", demangled(global->name)));
    if (const auto &variable = diagnosis.variable)
      describeVariable(*variable);
    if (!finding.doubt.empty())
      line("NOTE: doubtful, because {}", finding.doubt);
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
        std::string(execution.errorOutput.data(), execution.errorOutputSize));
    for (std::string said; std::getline(output, said);)
      line("  > {}", said);
  }

  /// Without the sandbox's own frames, and the native ones that only forward.
  std::vector<StackFrame> symbolize(const Trace &trace) {
    const NativeSymbols &native = session.sandbox.nativeSymbols();
    std::vector<StackFrame> frames;
    for (const Trace::Frame &frame : framesOf(trace)) {
      const auto &inlined = session.symbolizer.symbolize(frame.address);
      frames.insert(frames.end(), inlined.begin(), inlined.end());
      if (native.moduleAt(frame.address) &&
          std::ranges::count(session.linked.code.forwards, frame.functionStart,
                             &LinkedCode::Forward::nativeEntry) == 0)
        frames.push_back(native.describe(frame.address));
    }
    return frames;
  }

  void writeFrame(std::size_t number, const StackFrame &frame) {
    line("    #{} {:#x} in {}", number, frame.address, describeFrame(frame));
  }

  void writeStack(const Trace &trace, const char *libcFunction) {
    constexpr std::size_t mostFrames = 48;
    std::size_t number = 0;
    if (libcFunction && trace.depth > 0)
      writeFrame(number++, {trace.frames.front().address, libcFunction});
    for (const StackFrame &frame : symbolize(trace)) {
      if (number == mostFrames) {
        line("    ...");
        break;
      }
      writeFrame(number++, frame);
    }
    for (const StackFrame &frame : session.snapshot.callers)
      writeFrame(number++, frame);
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
      writeStack(watch.freed, nullptr);
    }
    const char *verb = block.isFreed ? "previously allocated" : "allocated";
    if (block.captured) {
      describeEarlierCall(verb, block.captured->allocatedBy);
    } else if (const Field *field = session.sandbox.fieldAt(
                   session.request.plan.layout, block.range.begin)) {
      line("{} by invivo for the argument '{}' of {}", verb, field->name,
           session.request.plan.function);
      line("");
    } else {
      line("{} here:", verb);
      writeStack(watch.allocated, nullptr);
    }
  }

  Session &session;
  Diagnosis diagnosis;
  std::string text;
};

} // namespace

std::string systemCallName(long number) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      seccomp_syscall_resolve_num_arch(SCMP_ARCH_X86_64,
                                       static_cast<int>(number)),
      std::free);
  return name ? name.get() : std::to_string(number);
}

std::optional<Finding> identifyFault(Session &session) {
  if (execution.ending != sandbox::Ending::Faulted)
    return std::nullopt;
  const SourceFrame *site = chooseSite(session);
  if (execution.fault.kind == Fault::Abort && site &&
      !session.library.contains(site->file, site->function))
    return std::nullopt;
  const Plan &plan = session.request.plan;
  const DefinedFunction &point = session.point;
  Finding finding{.kind = session.sandbox.diagnose().kind,
                  .function = site ? demangled(site->function) : plan.function,
                  .file = site ? site->file : point.file,
                  .line = site ? site->line : point.line,
                  .doubt = doubtFromSystemCall()};
  finding.id = findingId(plan, finding.kind, site, !finding.doubt.empty());
  return finding;
}

std::string writeReport(Session &session, const Finding &finding) {
  return ReportWriter(session).write(finding);
}

} // namespace invivo::worker
