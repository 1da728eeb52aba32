#include "tools/target/sanitizer_report.h"

#include "tools/model/formats/finding_files.h"
#include "typesys/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

namespace invivo::target {
namespace {

using sandbox::Access;
using sandbox::Fault;

const char *nameOf(Access access) {
  return access == Access::Unknown ? "UNKNOWN"
         : access == Access::Write ? "WRITE"
                                   : "READ";
}

/// What follows the sanitizer's name.
std::string describeFault(const std::string &kind, const Crash &crash) {
  const std::vector<StackFrame> &frames = crash.stacks.front().frames;
  const Address instruction = frames.empty() ? 0 : frames.front().address;
  // No frame pointer is kept.
  const std::string registers =
      fmt::format("pc {:#014x} bp {:#014x} sp {:#014x}", instruction, 0,
                  crash.stackPointer);
  switch (crash.fault) {
  case Fault::PoisonedAccess:
    return fmt::format(
        "{} on address {:#014x} at {}\n{} of size {} at {:#014x} thread T0",
        kind, crash.badAddress, registers, nameOf(crash.access), crash.size,
        crash.address);
  case Fault::NegativeSize:
    return fmt::format("{}: (size={})", kind,
                       static_cast<std::int64_t>(crash.size));
  case Fault::DoubleFree:
    return fmt::format("attempting double-free on {:#014x} in thread T0:",
                       crash.address);
  case Fault::BadFree:
    return fmt::format("attempting free on address which was not malloc()-ed: "
                       "{:#014x} in thread T0",
                       crash.address);
  case Fault::WrongRelease:
    return fmt::format("{} ({}) on {:#014x}", kind, crash.libcFunction,
                       crash.address);
  case Fault::WrongDeleteSize:
    return fmt::format("{} on {:#014x} in thread T0:", kind, crash.address);
  case Fault::Overlap:
    return fmt::format("{}: memory ranges [{:#014x},{:#014x}) and [{:#014x}, "
                       "{:#014x}) overlap",
                       kind, crash.address, crash.address + crash.size,
                       crash.source.begin, crash.source.end);
  case Fault::Segv:
    return fmt::format("{} on {}address {}({} T0)\n=={}==The signal is caused "
                       "by a {} memory access.",
                       kind, kind == "SEGV" ? "unknown " : "",
                       crash.address == 0 && crash.access == Access::Unknown
                           ? ""
                           : fmt::format("{:#014x} ", crash.address),
                       registers, getpid(), nameOf(crash.access));
  case Fault::StackOverflow:
    return fmt::format("{} on address {:#014x} ({} T0)", kind, crash.address,
                       registers);
  case Fault::Fpe:
    return fmt::format("{} on unknown address {:#014x} ({} T0)", kind,
                       instruction, registers);
  case Fault::Leak:
    return fmt::format("detected memory leaks\n\nDirect leak of {} byte(s) in "
                       "1 object(s) allocated from:",
                       crash.size);
  default:
    return kind;
  }
}

} // namespace

SanitizerReport sanitizerReport(const Finding &finding, const Crash &crash) {
  const bool isLeak = crash.fault == Fault::Leak;
  const std::string kind = finding.kind == "segv" || finding.kind == "fpe"
                               ? llvm::StringRef(finding.kind).upper()
                               : finding.kind;
  SanitizerReport report{
      fmt::format("{:=<65}\n=={}==ERROR: {}: {}\n", "", getpid(),
                  isLeak ? "LeakSanitizer" : "AddressSanitizer",
                  describeFault(kind, crash)),
      sanitizerBody(finding),
      printable(isLeak ? fmt::format("SUMMARY: AddressSanitizer: {} byte(s) "
                                     "leaked in 1 allocation(s).",
                                     crash.size)
                       : fmt::format(
                             "SUMMARY: AddressSanitizer: {} {}:{} in {}", kind,
                             finding.file, finding.line, finding.function)) +
          '\n'};
  for (const std::string &line : crash.lastErrors)
    // The sandbox's own message for an assertion lacks glibc's start.
    report.lastWords +=
        printable(line.starts_with("Assertion ")
                      ? fmt::format("{}:{}: {}: {}", finding.file, finding.line,
                                    finding.function, line)
                      : line) +
        '\n';
  return report;
}

} // namespace invivo::target
