// What the runtime and the collector say to each other. They come from one
// build, so nothing here is stored or needs to stay compatible.
//
// Every exchange is a connection of its own, so the host never sees a
// descriptor of ours. It opens with a Greeting.
//
// Register: the manifest follows. The collector says whether it wants the
// bitcode, gets it if so, and then sends a count and that many Arming.
//
// Call: the answer is 0 if no more calls of the point are wanted. Otherwise the
// runtime forks. The child sends three descriptors (its /proc mem, maps and
// pagemap) and a CallState, and serves Requests until the connection closes.
#pragma once

#include "capture/image/machine_state.h"

namespace invivo::protocol {

inline constexpr const char *socketVariable = "INVIVO_COLLECTOR";
inline constexpr std::size_t descriptorCount = 3;
inline constexpr std::size_t maxFrames = 128;

struct Greeting {
  enum class Kind : std::uint32_t { Register, Call };
  Kind kind;
  /// For Call.
  std::uint32_t point;
  /// For Register.
  std::uint64_t tableVersion;
  std::uint64_t manifestSize;
  std::uint64_t bitcodeSize;
  std::uint64_t hostHasOwnAllocator;
};

struct Arming {
  std::uint32_t function;
  std::uint32_t point;
};

struct CallState {
  Registers registers;
  SignalState signals;
  /// The head of the list of FileTables, and the point's own.
  Address firstTable;
  Address pointTable;
  std::uint64_t pointFunction;
  /// The head of the loader's list of modules.
  Address linkMap;
  Address runtimeCode;
  Address errnoAddress;
  std::uint64_t stackLimit;
  std::int32_t processId;
  std::int32_t threadId;
  /// The connection itself, which is not one of the host's descriptors.
  std::int64_t collectorDescriptor;
  std::uint64_t frameCount;
  /// Return addresses, starting with the one at `registers.rsp`.
  std::array<Address, maxFrames> frames;
};

struct Request {
  enum class Kind : std::uint64_t {
    /// Calls `Address address()` and sends the result.
    Invoke,
    /// Sends HeapEntries, the last of them End. With an address, only those
    /// that hold it or end at it.
    WalkHeap,
  };
  Kind kind;
  Address address;
};

struct HeapEntry {
  enum class Kind : std::uint64_t { End, Region, Block, Poisoned };
  Kind kind;
  /// All but a block have only an address and a size.
  HeapBlock block;
};

} // namespace invivo::protocol
