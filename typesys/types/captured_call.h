// One real call, as inference sees it.
#pragma once

#include "typesys/types/place.h"

#include <optional>
#include <string>

namespace invivo {

/// The piece of memory that holds an address.
struct Extent {
  /// Empty where the address is not readable.
  AddressRange range;
  /// A heap block or a global, as opposed to a whole mapping.
  bool isObject = false;
};

class CapturedCall {
public:
  virtual ~CapturedCall() = default;

  /// The 64 bits at `location`; those above a narrower type are garbage.
  virtual std::uint64_t word(Location location) const = 0;
  /// Where the stack arguments start.
  virtual Address stackArguments() const = 0;
  virtual Extent extentOf(Address address) const = 0;
  virtual bool isWritable(Address address) const = 0;
  /// `range` lies within an extent.
  virtual std::string read(AddressRange range) const = 0;

  /// Nothing unless it is a regular file that was saved.
  virtual std::optional<std::string>
  readFile(const std::string &path) const = 0;
  /// What is yet to be read, as far as that was saved. Nothing unless it is
  /// open for reading.
  virtual std::optional<std::string> readDescriptor(int number) const = 0;
  /// The same, with what stdio has buffered.
  virtual std::optional<std::string> readStream(Address stream) const = 0;
  virtual std::optional<std::string> readStandardInput() const = 0;
  /// Those of files and pipes that are open for reading, and at their start.
  virtual std::vector<int> unreadDescriptors() const { return {}; }

  /// Whether that many bytes are readable, and in one object.
  bool holds(Address start, Wide size) const;
  /// Nothing for a register, or where the pointers do not lead there.
  std::optional<Address> addressOf(const Place &place) const;
  std::optional<Wide> valueAt(const Place &place) const;
  /// Whether an execution can be given another value there.
  bool canChange(const Place &place) const;
  /// Without its terminator; nothing if it has none.
  std::optional<std::string> readString(Address start,
                                        std::size_t elementSize = 1) const;
};

using Calls = std::vector<const CapturedCall *>;

/// The offset of the first element that is zero, or npos.
std::size_t findTerminator(std::string_view bytes, std::size_t elementSize);

} // namespace invivo
