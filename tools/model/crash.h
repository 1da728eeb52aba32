// Everything that a report says of one fault. It is gathered in the worker,
// where the guest's memory is, with the environment's values already taken out.
#pragma once

#include "capture/image/snapshot.h"
#include "sandbox/guest/execution.h"
#include "typesys/support/fields.h"
#include <optional>

namespace invivo {

struct CallStack {
  /// What happened there.
  enum class Event : std::uint8_t {
    Fault,
    Freed,
    Allocated,
    AllocatedAndFreed,
    FailedAllocation
  };
  Event event = Event::Fault;
  bool isBeforeCapture = false;
  /// Innermost first, with the functions demangled.
  std::vector<StackFrame> frames;
  /// If not 0, frames are left out after this many.
  std::size_t gapAfter = 0;
};

/// The block or variable that the faulty address is in or next to, or that an
/// uninitialised value comes from. A member's range is of offsets.
struct MemoryObject {
  enum class Kind : std::uint8_t {
    Block,
    Global,
    Local,
    Member,
    Container,
    ThreadLocal
  };
  Kind kind = Kind::Block;
  std::string name;
  AddressRange range;
  /// For a local: the function that it belongs to.
  std::optional<StackFrame> frame;
  /// For a block that invivo allocated: what it was for.
  std::string purpose;
};

/// Values are written as in C, and cut short if they are long.
struct ArgumentValue {
  std::string name;
  std::string value;
};

/// One way in which an input differs from the captured call.
struct ArgumentChange {
  std::string name;
  /// In a buffer; nothing for a number.
  std::optional<std::uint64_t> offset;
  /// One is empty where bytes are inserted or removed.
  std::string before;
  std::string after;
  /// The argument's further changes, which are not listed.
  std::uint64_t more = 0;
};

/// The call that led to the fault.
struct FaultyCall {
  enum class Kind : std::uint8_t {
    Unchanged,
    Fuzzed,
    SynthesizedAfter,
    SynthesizedInstead
  };
  Kind kind = Kind::Unchanged;
  /// The captured call, the host that made it, and where.
  std::string function;
  std::string command;
  std::vector<StackFrame> callers;
  std::vector<ArgumentValue> arguments;
  std::vector<ArgumentChange> changes;
  /// The changes are those of another input, which is closer to the captured
  /// call.
  bool isOfNearestInput = false;
  /// Synthesized calls, as C.
  std::vector<std::string> statements;
};

/// A report.txt from an earlier release, or one that a user has edited. It is
/// cut at the paragraph with the replay command, which a merge has to replace.
struct StoredReport {
  std::string start;
  std::string end;
};

struct Crash {
  /// These are as in sandbox::FaultDetails.
  sandbox::Fault fault = sandbox::Fault::Segv;
  sandbox::Access access = sandbox::Access::Unknown;
  Address address = 0;
  std::uint64_t size = 0;
  std::string libcFunction;
  AddressRange source;
  std::uint64_t heaviestBytes = 0;
  char operation = 0;
  /// In decimal.
  std::vector<std::string> operands;

  /// The first byte of the access that is not allowed.
  Address badAddress = 0;
  Address stackPointer = 0;
  std::uint64_t bytesInUse = 0;
  double timeoutSeconds = 0;
  std::uint64_t memoryMegabytes = 0;
  /// The last lines that the program wrote before it aborted.
  std::vector<std::string> lastErrors;
  /// The fault's own comes first.
  std::vector<CallStack> stacks;
  std::vector<MemoryObject> objects;
  FaultyCall call;
  std::vector<std::string> remarks;

  /// Set where report.txt is not what these values give. It is then shown as it
  /// is.
  std::optional<StoredReport> storedReport;
};

INVIVO_JSON(AddressRange, v.begin, v.end)
INVIVO_JSON(StackFrame, v.address, v.function, v.file, v.line, v.column,
            v.module, v.moduleOffset)
INVIVO_FIELDS_AND_JSON(CallStack, v.event, v.isBeforeCapture, v.frames,
                       v.gapAfter)
INVIVO_FIELDS_AND_JSON(MemoryObject, v.kind, v.name, v.range, v.frame,
                       v.purpose)
INVIVO_FIELDS_AND_JSON(ArgumentValue, v.name, v.value)
INVIVO_FIELDS_AND_JSON(ArgumentChange, v.name, v.offset, v.before, v.after,
                       v.more)
INVIVO_FIELDS_AND_JSON(FaultyCall, v.kind, v.function, v.command, v.callers,
                       v.arguments, v.changes, v.isOfNearestInput, v.statements)
INVIVO_FIELDS_AND_JSON(Crash, v.fault, v.access, v.address, v.size,
                       v.libcFunction, v.source, v.heaviestBytes, v.operation,
                       v.operands, v.badAddress, v.stackPointer, v.bytesInUse,
                       v.timeoutSeconds, v.memoryMegabytes, v.lastErrors,
                       v.stacks, v.objects, v.call, v.remarks)

// As finding.json spells them, each in the order of its enumeration.
inline std::vector<std::string> jsonNames(CallStack::Event /*any*/) {
  return {"fault", "freed", "allocated", "previously_allocated",
          "failed_allocation"};
}
inline std::vector<std::string> jsonNames(MemoryObject::Kind /*any*/) {
  return {"block", "global", "local", "member", "container", "thread_local"};
}
inline std::vector<std::string> jsonNames(FaultyCall::Kind /*any*/) {
  return {"unchanged", "fuzzed", "synthesized_after", "synthesized_instead"};
}

namespace sandbox {
inline std::vector<std::string> jsonNames(Access /*any*/) {
  return {"unknown", "read", "write"};
}
inline std::vector<std::string> jsonNames(Fault /*any*/) {
  return {"poisoned_access", "negative_size",
          "double_free",     "bad_free",
          "wrong_release",   "wrong_delete_size",
          "overlap",         "segv",
          "stack_overflow",  "fpe",
          "abort",           "timeout",
          "out_of_memory",   "leak",
          "undefined",       "out_of_bounds",
          "uninitialized",   "deadlock"};
}
} // namespace sandbox

} // namespace invivo
