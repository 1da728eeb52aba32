#include "tools/target/dialect.h"

#include "typesys/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

namespace invivo::target {
namespace {

using sandbox::Access;
using sandbox::execution;
using sandbox::Fault;

const char *nameOf(Access access) {
  return access == Access::Unknown ? "UNKNOWN"
         : access == Access::Write ? "WRITE"
                                   : "READ";
}

/// What follows the sanitizer's name.
std::string describeFault(const std::string &kind, Address address,
                          Address instruction) {
  const sandbox::FaultDetails &fault = execution.fault;

  // No frame pointer is kept.
  const std::string registers =
      fmt::format("pc {:#014x} bp {:#014x} sp {:#014x}", instruction, 0,
                  execution.trace.frames.front().stackPointer);
  switch (fault.kind) {
  case Fault::PoisonedAccess:
    return fmt::format(
        "{} on address {:#014x} at {}\n{} of size {} at {:#014x} thread T0",
        kind, address, registers, nameOf(fault.access), fault.size,
        fault.address);
  case Fault::NegativeSize:
    return fmt::format("{}: (size={})", kind,
                       static_cast<std::int64_t>(fault.size));
  case Fault::DoubleFree:
    return fmt::format("attempting double-free on {:#014x} in thread T0:",
                       fault.address);
  case Fault::BadFree:
    return fmt::format("attempting free on address which was not malloc()-ed: "
                       "{:#014x} in thread T0",
                       fault.address);
  case Fault::WrongRelease:
    return fmt::format("{} ({}) on {:#014x}", kind, fault.function,
                       fault.address);
  case Fault::WrongDeleteSize:
    return fmt::format("{} on {:#014x} in thread T0:", kind, fault.address);
  case Fault::Overlap:
    return fmt::format("{}: memory ranges [{:#014x},{:#014x}) and [{:#014x}, "
                       "{:#014x}) overlap",
                       kind, fault.address, fault.address + fault.size,
                       fault.source.begin, fault.source.end);
  case Fault::Segv:
    return fmt::format("{} on {}address {}({} T0)\n=={}==The signal is caused "
                       "by a {} memory access.",
                       kind, kind == "SEGV" ? "unknown " : "",
                       fault.address == 0 && fault.access == Access::Unknown
                           ? ""
                           : fmt::format("{:#014x} ", fault.address),
                       registers, getpid(), nameOf(fault.access));
  case Fault::StackOverflow:
    return fmt::format("{} on address {:#014x} ({} T0)", kind, fault.address,
                       registers);
  case Fault::Fpe:
    return fmt::format("{} on unknown address {:#014x} ({} T0)", kind,
                       instruction, registers);
  case Fault::Leak:
    return fmt::format("detected memory leaks\n\nDirect leak of {} byte(s) in "
                       "1 object(s) allocated from:",
                       fault.size);
  default:
    return kind;
  }
}

/// The titles of later stacks are where a parser stops reading the first.
std::string bodyOf(llvm::StringRef report) {
  const std::size_t start =
      std::min(report.find("\n    #0 "), report.find("\n\n"));
  std::string body;
  for (llvm::StringRef line : llvm::split(
           report.slice(start + 1, report.rfind("\nSUMMARY: ")), '\n')) {
    const bool isTitle = line.starts_with("freed ") ||
                         line.starts_with("allocated ") ||
                         line.starts_with("previously allocated ");
    if (isTitle && line.consume_back(" here:"))
      body += line.str() + " by thread T0 here:\n";
    else if (isTitle && line.consume_back(" before the capture, by:"))
      body += line.str() + " by thread T0 here, before the capture:\n";
    // Any line within a stack has to be a frame.
    else if (line != "    ...")
      body += line.str() + '\n';
  }
  return body;
}

} // namespace

SanitizerReport translate(worker::Session &session,
                          const worker::Finding &finding) {
  const auto frames = session.stacks.read(execution.trace);
  const bool isLeak = execution.fault.kind == Fault::Leak;
  const std::string kind = finding.kind == "segv" || finding.kind == "fpe"
                               ? llvm::StringRef(finding.kind).upper()
                               : finding.kind;
  SanitizerReport report{
      fmt::format("{:=<65}\n=={}==ERROR: {}: {}\n", "", getpid(),
                  isLeak ? "LeakSanitizer" : "AddressSanitizer",
                  describeFault(kind, session.sandbox.diagnose().address,
                                frames.empty() ? 0 : frames.front()->address)),
      bodyOf(finding.report),
      printable(isLeak ? fmt::format("SUMMARY: AddressSanitizer: {} byte(s) "
                                     "leaked in 1 allocation(s).",
                                     execution.fault.size)
                       : fmt::format(
                             "SUMMARY: AddressSanitizer: {} {}:{} in {}", kind,
                             finding.file, finding.line, finding.function)) +
          '\n'};
  for (const llvm::StringRef line :
       llvm::split(llvm::StringRef(execution.errorOutput.data(),
                                   execution.errorOutputSize)
                       .rtrim(),
                   '\n'))
    // The sandbox's own message for an assertion lacks glibc's start.
    report.lastWords +=
        printable(line.starts_with("Assertion ")
                      ? fmt::format("{}:{}: {}: {}", finding.file, finding.line,
                                    finding.function, line.str())
                      : line.str()) +
        '\n';
  return report;
}

} // namespace invivo::target
