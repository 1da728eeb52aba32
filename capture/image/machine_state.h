// Plain records that pass from the runtime through an image to the sandbox.
// Images hold them byte for byte, so their layout is frozen.
#pragma once

#include "typesys/support/address.h"

#include <array>
#include <cstddef>

namespace invivo {

/// The thread at a point's entry: `rsp` points at the return address.
/// capture/runtime/point_entry.S and sandbox/guest/switch.S know the offsets.
struct alignas(16) Registers {
  /// rdi, rsi, rdx, rcx, r8, r9.
  std::array<std::uint64_t, 6> arguments;
  std::uint64_t rax, r10;
  /// rbx, rbp, r12 to r15.
  std::array<std::uint64_t, 6> calleeSaved;
  Address rsp;
  Address fsBase;
  /// As fxsave writes it: x87 and SSE registers, modes and flags.
  std::array<std::uint8_t, 512> floatingPoint;
};
static_assert(sizeof(Registers) == 640 && offsetof(Registers, rsp) == 112 &&
              offsetof(Registers, floatingPoint) == 128);

struct HeapBlock {
  enum class State : std::uint32_t { Live, Freed };
  /// Operator new counts as the function that it calls.
  enum class Origin : std::uint32_t { Malloc, Memalign };

  Address address;
  std::uint64_t size;
  /// Return addresses of the calls to the allocator.
  Address allocatedBy;
  Address freedBy;
  State state;
  Origin origin;
};
static_assert(sizeof(HeapBlock) == 40);

/// The kernel's struct sigaction.
struct SignalAction {
  Address handler;
  std::uint64_t flags;
  Address restorer;
  std::uint64_t mask;
};

struct SignalState {
  /// For signals 1 to 64.
  std::array<SignalAction, 64> actions;
  std::uint64_t blocked;
  AddressRange alternateStack;
};
static_assert(sizeof(SignalState) == 2072);

} // namespace invivo
