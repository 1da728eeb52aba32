// What the runtime and the collector say to each other. They come from one
// build, so nothing here is stored or needs to stay compatible.
//
// Every exchange is a connection of its own, so the host never sees a
// descriptor of ours. It opens with a Greeting.
//
// Register: the manifest follows. The collector may send `needsBitcode`, and
// then gets that. It sends a count and that many Arming. They may be for other
// files too, which the program has loaded in an earlier run; those then need no
// exchange of their own.
//
// Call: the collector sends a CallFilter, unless it wants no more calls of the
// point. The runtime sends the call's Traits, and may get a Wish. For Data it
// sends those bytes. For Look it forks: the child sends three descriptors (its
// /proc mem, maps and pagemap) and a CallState, and serves Requests until the
// connection closes. For LookAtAll, it has the tracer hold its other threads
// meanwhile.
//
// Fork: a new child waits until the connection closes, so that it can be
// traced.
//
// Failure: a child that the process has waited for did not exit with 0.
#pragma once

#include "capture/image/machine_state.h"

#include <bit>
#include <string_view>

namespace invivo::protocol {

/// The collector's user ID, a colon, and the path of its socket. That is also
/// the abstract name of a second one.
inline constexpr const char *socketVariable = "INVIVO_COLLECTOR";
inline constexpr std::size_t descriptorCount = 3;
inline constexpr std::uint32_t needsBitcode = ~0U;
inline constexpr std::size_t maxFrames = 128;
inline constexpr std::size_t maxStateWords = 96;
/// Larger ones would slow the fuzzing down.
inline constexpr std::size_t largestSeed = 4 << 20;
/// In the last argument of the runtime's frequent system calls, which the
/// tracer does not count as the host's.
inline constexpr long ownCallMark = 0x6f76'6976'6e69;
/// The first argument of a getpid with that mark.
enum class TracerOrder : std::uint8_t { HoldThreads = 1, ReleaseThreads };

/// In place of a point's number. A process offers its first call, and that of
/// `main`, as its start, from which the lines before its points can be counted.
inline constexpr std::uint32_t startPoint = ~0U - 1;
inline constexpr std::uint32_t mainPoint = ~0U;
inline bool isStart(std::uint32_t point) { return point >= startPoint; }

struct Greeting {
  enum class Kind : std::uint32_t { Register, Call, Failure, Fork };
  Kind kind;
  /// For Call.
  std::uint32_t point;
  /// For Register.
  std::uint64_t tableVersion;
  std::uint64_t manifestSize;
  std::uint64_t bitcodeSize;
  std::uint64_t hostHasOwnAllocator;
  /// For Failure, with the status as a shell gives it.
  std::int32_t child;
  std::int32_t status;
  /// For Fork.
  std::int32_t parent;
};

struct Arming {
  /// For a file in which nothing is to be armed.
  static constexpr std::uint32_t noFunction = ~0U;

  /// The hash of its manifest. A file's entries are together.
  std::uint64_t file;
  std::uint32_t function;
  std::uint32_t point;
};

/// Some bytes at a call's entry.
struct Operand {
  enum class Kind : std::uint8_t { None, Argument, Pointee, Global };
  Kind kind = Kind::None;
  /// Which register.
  std::uint8_t argument = 0;
  std::uint16_t size = 0;
  /// From the pointer, or for a global from the slots of the point's file.
  std::uint64_t offset = 0;
};

/// Which calls of a point the runtime is to offer.
struct CallFilter {
  enum class Mode : std::uint8_t { EveryCall, Differing };
  enum class Data : std::uint8_t { None, NewContent, NewShapes };
  Mode mode = Mode::EveryCall;
  Data wanted = Data::None;
  std::uint16_t partCount = 0;
  std::uint32_t wordCount = 0;
  /// A pointer and a count. Without the count it is a string.
  Operand data;
  Operand length;
  /// In their place: a FILE pointer, or a descriptor.
  Operand stream;
  Operand descriptor;
  std::uint64_t elementSize = 1;
  /// The state. Each starts a new word.
  std::array<Operand, 32> parts;
  /// The bits of those words that do not count.
  std::array<std::uint64_t, maxStateWords> noise{};
};

struct Traits {
  std::uint64_t callers = 0;
  /// The point has called itself, so its data is part of another call's.
  bool isRecursive = false;
  /// Its stream or descriptor has hardly been read from.
  bool isAtStart = false;
  /// A hash of its content or shape; 0 if it could not be read.
  std::uint64_t data = 0;
  /// The size is 0 unless all of it can be read.
  Address dataStart = 0;
  std::uint64_t dataSize = 0;
  /// Spent on calls that were turned down since the last offer.
  std::uint64_t effort = 0;
  std::array<std::uint64_t, maxStateWords> state;
};

enum class Wish : std::uint32_t { Nothing, Data, Look, LookAtAll };

inline std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
  const std::uint64_t product = (hash ^ word) * 0x9e37'79b9'7f4a'7c15 + 1;
  return product ^ product >> 29;
}

/// Zeros stand in for what is beyond the end.
inline std::uint64_t wordAt(std::string_view bytes, std::size_t at) {
  std::uint64_t word = 0;
  if (at + sizeof word <= bytes.size())
    __builtin_memcpy(&word, &bytes[at], sizeof word);
  else
    for (std::size_t i = bytes.size(); i > at; --i)
      word = word << 8 | static_cast<std::uint8_t>(bytes[i - 1]);
  return word;
}

inline std::uint64_t hashOf(std::string_view bytes, std::uint64_t size) {
  std::uint64_t hash = mix(1, size);
  for (std::size_t at = 0; at < bytes.size(); at += 8)
    hash = mix(hash, wordAt(bytes, at));
  return hash;
}

/// As wordAt, but all that looks like an address is alike.
inline std::uint64_t plainWord(std::string_view bytes, std::size_t at) {
  const std::uint64_t word = wordAt(bytes, at);
  return word >> 40 != 0 && word >> 47 == 0 ? 1 : word;
}

/// The same for inputs that differ only in their words and numbers.
inline std::uint64_t shapeOf(std::string_view bytes, std::uint64_t size) {
  std::array<std::uint64_t, 2> kinds{};
  for (const unsigned char byte : bytes) {
    const unsigned kind = byte > '~'                   ? '~' + 1
                          : byte < ' '                 ? 0
                          : byte >= '0' && byte <= '9' ? '0'
                          : byte >= 'A' && byte <= 'Z' ? 'A'
                          : byte >= 'a' && byte <= 'z' ? 'a'
                                                       : byte;
    kinds[kind / 64] |= 1ULL << kind % 64;
  }
  const std::uint64_t start =
      std::bit_width(size) << 8 | (wordAt(bytes, 0) & 0xff);
  return mix(mix(start, kinds[0]), kinds[1]);
}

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
  /// As the process itself sees them.
  std::uint32_t userId;
  std::uint32_t groupId;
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
    /// Sends the descriptor whose number is `address`, or if that is closed,
    /// the
    /// connection's own.
    Lend,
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
