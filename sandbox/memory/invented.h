// Memory that stands in for an object which the snapshot lacks. It stays
// poisoned, so that every check of it comes here, and each byte gets its value
// from the input when it is first read. Only quick code can go on after that.
//
// Part of invivo_sandbox_core.
#pragma once

#include "sandbox/guest/hooks.h"
#include "typesys/synthesis/transcript.h"

#include <array>

namespace invivo::sandbox {

class InventedMemory {
public:
  enum class Use : std::uint8_t {
    Read,
    Write,
    Pointer,
    /// The code compares it with null.
    OptionalPointer
  };

  void reset();

  /// `content` outlives the execution. 0 if there is no room.
  Address create(std::uint64_t size, std::string_view content);

  /// Before an access. False unless it lies within one live block.
  bool prepare(AddressRange range, Use use);
  /// Before a string is read there, up to its terminator.
  void prepareString(Address start) {
    if (blockCount > 0)
      fillString(start);
  }

  /// The guest has jumped there. True if that is a block, which is thus a
  /// callback.
  bool takeForFunction(Address address);

  /// The first ones.
  std::span<const synthesis::Filling> fillings() const {
    return std::span(log).first(std::min(fillingCount, log.size()));
  }

  /// Whether `harmlessCallback` has run.
  bool hasCalledBack = false;

private:
  struct Block {
    AddressRange range;
    /// In `isAssigned`.
    std::size_t firstFlag = 0;
    /// The block that a driver made, whose content all that it leads to share.
    std::size_t first = 0;
    unsigned depth = 0;
    std::string_view content;
  };

  const Block *blockHolding(Address address) const;
  Block *add(std::uint64_t size);
  std::span<bool> flagsOf(const Block &block, AddressRange range);
  std::string_view takeContent(const Block &block, std::size_t size);
  void fillBytes(const Block &block, AddressRange range);
  void fillString(Address start);
  void fillPointer(const Block &block, Address at, Use use);
  void note(const synthesis::Filling &filling);

  std::array<Block, 256> blocks{};
  std::size_t blockCount = 0;
  std::array<bool, 4 * megabyte> isAssigned{};
  std::size_t flagCount = 0;
  std::array<synthesis::Filling, 256> log{};
  std::size_t fillingCount = 0;
};

inline constinit InventedMemory invented;

/// Stands in for a callback of any type, and returns zero.
Address harmlessCallback();

/// What quick code calls before it loads a pointer.
std::span<const Hook> typedLoadHooks();

} // namespace invivo::sandbox
