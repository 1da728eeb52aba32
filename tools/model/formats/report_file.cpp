// Draws report.txt, in AddressSanitizer's layout as far as that goes.
#include "capture/collector/code/function_names.h"
#include "jit/code/check_traits.h"
#include "tools/model/formats/finding_files.h"
#include "typesys/support/text.h"

namespace invivo {

namespace {

std::string describeArithmetic(const Crash &crash) {
  const auto operation = static_cast<Operation>(crash.operation);
  if (operation == Operation::Shift)
    return fmt::format("a shift of a {}-bit value by {}", crash.size,
                       crash.operands.at(1));
  return fmt::format("{} does not fit {} {}-bit integer",
                     isConversion(operation)
                         ? crash.operands.at(0)
                         : fmt::format("{} {} {}", crash.operands.at(0),
                                       crash.operation, crash.operands.at(1)),
                     operation == Operation::ToUnsigned ? "an unsigned"
                                                        : "a signed",
                     crash.size);
}

std::string describeOverrun(const Crash &crash) {
  const auto offset = static_cast<std::int64_t>(crash.address);
  const MemoryObject object =
      crash.objects.empty() ? MemoryObject() : crash.objects.front();
  if (object.kind == MemoryObject::Kind::Member)
    return fmt::format("at offset {} of the {}-byte member '{}'", offset,
                       object.range.size(), object.name);
  return fmt::format("at {} bytes {} the elements of a {}, within its capacity",
                     std::abs(offset), offset < 0 ? "before" : "after",
                     object.name);
}

const char *describeUse(const Crash &crash) {
  using sandbox::Use;
  switch (static_cast<Use>(crash.operation)) {
  case Use::Branch:
    return "it decides a branch";
  case Use::Location:
    return "it decides an address";
  case Use::Size:
    return "it decides a size";
  case Use::Argument:
    return "the C library is given it to look at";
  case Use::Output:
    return "it is written out, which leaks the contents of memory";
  case Use::Result:
    return "it is the function's result";
  case Use::Crash:
    break;
  }
  return "it decides whether this fails";
}

class ReportWriter {
public:
  ReportWriter(const Finding &finding, const Crash &crash, bool isForParsers)
      : finding(finding), crash(crash), isForParsers(isForParsers) {}

  void writeHeading() {
    using sandbox::Access;
    using sandbox::Fault;
    const std::string heading = "==invivo==ERROR: " + finding.kind;
    const char *access = crash.access == Access::Write ? "WRITE" : "READ";
    switch (crash.fault) {
    case Fault::PoisonedAccess:
    case Fault::NegativeSize:
      line("{} on address {:#x}", heading, crash.badAddress);
      line("{} of size {} at {:#x}", access,
           static_cast<std::int64_t>(crash.size), crash.address);
      break;
    case Fault::DoubleFree:
    case Fault::BadFree:
      line("{} of address {:#x}{}", heading, crash.address,
           crash.fault == Fault::BadFree ? ", which malloc did not return"
                                         : "");
      break;
    case Fault::WrongRelease:
      line("{} on address {:#x}: {} does not match how it was allocated",
           heading, crash.address, crash.libcFunction);
      break;
    case Fault::WrongDeleteSize:
      line("{} on address {:#x}: it is deleted as an object of {} bytes",
           heading, crash.address, crash.size);
      break;
    case Fault::Overlap:
      line("{}: memory ranges [{:#x},{:#x}) and [{:#x},{:#x}) overlap", heading,
           crash.address, crash.address + crash.size, crash.source.begin,
           crash.source.end);
      break;
    case Fault::Segv:
      if (crash.address == 0 && crash.access == Access::Unknown)
        line("{} on an unknown address", heading);
      else
        line("{} on address {:#x}", heading, crash.address);
      if (crash.access != Access::Unknown)
        line("The signal is caused by a {} memory access.", access);
      break;
    case Fault::Timeout:
      line("{}: one execution took more than {} s (see --timeout)", heading,
           crash.timeoutSeconds);
      break;
    case Fault::OutOfMemory:
      line(
          "{}: {} bytes more, on top of {} in use, exceed {} MB (see --memory)",
          heading, crash.size, crash.bytesInUse, crash.memoryMegabytes);
      if (crash.heaviestBytes != 0)
        line("{} bytes of those were allocated here:", crash.heaviestBytes);
      break;
    case Fault::Leak:
      line("{}: a block of {} is lost, which was allocated here:", heading,
           counted(crash.size, "byte"));
      break;
    case Fault::Undefined:
      line("{}: {}", heading, describeArithmetic(crash));
      break;
    case Fault::OutOfBounds:
      line("{}: {} of size {} {}", heading, access,
           static_cast<std::int64_t>(crash.size), describeOverrun(crash));
      break;
    case Fault::Uninitialised:
      line("{}: {}", heading, describeUse(crash));
      break;
    case Fault::Deadlock:
      line("{}: {}", heading,
           crash.size == 1
               ? "this thread waits for a mutex that it holds itself"
               : fmt::format("{} threads wait for each other, and this one for "
                             "the mutex at {:#x}",
                             crash.size, crash.address));
      break;
    case Fault::Abort:
      line("{}", heading);
      for (const std::string &said : crash.lastErrors)
        line("  > {}", said);
      break;
    case Fault::StackOverflow:
    case Fault::Fpe:
      line("{}", heading);
      break;
    }
  }

  void writeBody() {
    writeStacks(Event::Fault, Event::Fault);
    for (const MemoryObject &object : crash.objects)
      writeObject(object);
    endParagraph();
    writeStacks(Event::FailedAllocation, Event::FailedAllocation);
    writeCall(crash.call);
    writeHost(crash.call);
    for (const std::string &remark : crash.remarks)
      line("NOTE: {}", remark);
    if (finding.isDoubtful())
      line("NOTE: doubtful, because {}", finding.verdict.doubt);
    if (!finding.verdict.remedy.empty())
      line("NOTE: the rule is {}; to settle it, {}", finding.verdict.rule,
           finding.verdict.remedy);
    endParagraph();
  }

  std::string text;

private:
  using Event = CallStack::Event;

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args &&...args) {
    text += printable(fmt::format(format, std::forward<Args>(args)...)) + '\n';
  }

  void endParagraph() { text += text.ends_with("\n\n") ? "" : "\n"; }

  /// A sanitizer's parser takes every line for a frame until it meets a title
  /// that it knows, so it gets those titles and no "...".
  void writeStack(const CallStack &stack) {
    std::string title = titleOf(stack, finding);
    if (isForParsers && stack.event != Event::Fault &&
        stack.event != Event::FailedAllocation)
      title = fmt::format("{} by thread T0 here{}", verbOf(stack.event),
                          stack.isBeforeCapture ? ", before the capture" : "");
    if (!title.empty())
      line("{}:", title);
    for (std::size_t i = 0; i < stack.frames.size(); ++i) {
      line("    #{} {:#x} in {}", i, stack.frames[i].address,
           describeFrame(stack.frames[i]));
      if (i + 1 == stack.gapAfter && !isForParsers)
        line("    ...");
    }
    line("");
  }

  void writeStacks(Event first, Event last) {
    for (const CallStack &stack : crash.stacks)
      if (first <= stack.event && stack.event <= last)
        writeStack(stack);
  }

  void writeOrigin(const MemoryObject &object) {
    if (object.kind == MemoryObject::Kind::Block) {
      line("Nothing has written byte {} of a {}-byte region",
           crash.badAddress - object.range.begin, object.range.size());
      return writeStacks(Event::Allocated, Event::Allocated);
    }
    line("It comes from the stack variable{}",
         object.name.empty() ? "" : " '" + object.name + "'");
    if (object.frame)
      line("in the frame of {}", describeFrame(*object.frame));
  }

  void writeObject(const MemoryObject &object) {
    using Kind = MemoryObject::Kind;
    const Address address = crash.badAddress;
    const AddressRange range = object.range;
    if (crash.fault == sandbox::Fault::OutOfBounds)
      return;
    if (crash.fault == sandbox::Fault::Uninitialised)
      return writeOrigin(object);
    const auto [distance, relation] =
        address < range.begin ? std::pair(range.begin - address, "before")
        : address < range.end ? std::pair(address - range.begin, "inside of")
                              : std::pair(address - range.end, "after");
    line("{:#x} is located {} bytes {} {}-byte {}{} [{:#x},{:#x})", address,
         distance, relation, range.size(),
         object.kind == Kind::Block         ? "region"
         : object.kind == Kind::Global      ? "global variable"
         : object.kind == Kind::ThreadLocal ? "thread-local variable"
                                            : "stack variable",
         object.name.empty() ? "" : " '" + object.name + "'", range.begin,
         range.end);
    if (object.frame)
      line("in the frame of {}", describeFrame(*object.frame));
    if (object.kind == Kind::Block)
      writeStacks(Event::Freed, Event::AllocatedAndFreed);
    const bool isFreed =
        std::ranges::count(crash.stacks, Event::Freed, &CallStack::event) > 0;
    if (!object.purpose.empty())
      line("{} by invivo for {}",
           verbOf(isFreed ? Event::AllocatedAndFreed : Event::Allocated),
           object.purpose);
  }

  void writeChange(const ArgumentChange &change) {
    line("    {}{}: {}", change.name,
         change.offset ? fmt::format(", at byte {}", *change.offset) : "",
         change.before.empty()  ? change.after + " is inserted"
         : change.after.empty() ? change.before + " is removed"
                                : change.before + " becomes " + change.after);
    if (change.more > 0)
      line("    {}: and {}", change.name, counted(change.more, "more change"));
  }

  void writeCall(const FaultyCall &call) {
    using Kind = FaultyCall::Kind;
    if (call.kind == Kind::Unchanged) {
      line("It happens in the captured call, unchanged.");
    } else if (call.kind == Kind::Fuzzed) {
      line("Fuzzed arguments of {}:", call.function);
      for (const auto &[name, value] : call.arguments)
        line("    {} = {}", name, value);
      line("");
      line("{}",
           call.isOfNearestInput
               ? "Smallest difference from the captured call that has it too:"
               : "Difference from the captured call:");
      for (const ArgumentChange &change : call.changes)
        writeChange(change);
      if (call.changes.empty())
        line("    none");
    } else {
      line("Synthesized calls, which the host did not make, {} the captured "
           "call of {}:",
           call.kind == Kind::SynthesizedAfter ? "after" : "in place of",
           call.function);
      for (const std::string &statement : call.statements)
        line("    {}", statement);
    }
    line("");
  }

  void writeHost(const FaultyCall &call) {
    if (call.function.starts_with("main of "))
      line("The captured run was of {}", call.command);
    else
      line("The captured call of {} was made by {}, from:", call.function,
           call.command);
    for (const StackFrame &frame : call.callers)
      line("    {}", describeFrame(frame));
    line("");
  }

  const Finding &finding;
  const Crash &crash;
  bool isForParsers;
};

} // namespace

std::string reportText(const SavedFinding &finding) {
  const std::string directions =
      finding.replayCommand.empty()
          ? ""
          : fmt::format("Its ID is {}. To replay it, and with --gdb to debug "
                        "it:\n    {}\n\n",
                        printable(finding.id),
                        printable(finding.replayCommand));
  if (!finding.crash)
    return printable(fmt::format("{} in {} {}:{}; {}", finding.kind,
                                 finding.function, finding.file, finding.line,
                                 finding.verdict.doubt)) +
           '\n' + directions;
  if (const auto &stored = finding.crash->storedReport)
    return stored->start + directions + stored->end;
  ReportWriter writer(finding, *finding.crash, false);
  writer.writeHeading();
  writer.writeBody();
  if (!finding.reproduction.empty())
    writer.text += printable(finding.reproduction) + "\n\n";
  // Scripts count on the summary being the last line.
  return writer.text + directions +
         printable(fmt::format("SUMMARY: invivo: {} {}:{} in {}", finding.kind,
                               finding.file, finding.line, finding.function)) +
         '\n';
}

std::string sanitizerBody(const Finding &finding) {
  if (!finding.crash)
    return {};
  ReportWriter writer(finding, *finding.crash, true);
  writer.writeBody();
  writer.text.pop_back();
  return writer.text;
}

} // namespace invivo
