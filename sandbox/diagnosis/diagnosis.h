// Says what a fault was, and what object its address belongs to, from the
// memory that the execution has left behind.
#pragma once

#include "jit/code/linked_code.h"
#include "sandbox/memory/heap.h"

namespace invivo::sandbox {

struct StackVariable {
  std::string name;
  AddressRange range;
  /// Of the function whose frame holds it.
  Address functionStart = 0;
};

struct Diagnosis {
  /// AddressSanitizer's name where it has one.
  std::string kind;
  /// The first byte at fault.
  Address address = 0;
  std::optional<BlockInfo> block;
  std::optional<LinkedCode::Global> global;
  std::optional<StackVariable> variable;
};

/// `globals` are the process's and the JIT's.
Diagnosis diagnose(const FaultDetails &fault, const LinkedCode &code,
                   const std::vector<LinkedCode::Global> &globals);

} // namespace invivo::sandbox
