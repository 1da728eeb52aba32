// One real call, as inference sees it.
#pragma once

#include "typesys/signature.h"
#include "typesys/support/address.h"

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
  virtual Extent extentOf(Address address) const = 0;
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

  /// The parameter's value, extended to 64 bits as its type requires.
  std::uint64_t valueOf(const Parameter &parameter) const {
    const unsigned unused =
        parameter.isPointer() || parameter.bits == 0 ? 0 : 64 - parameter.bits;
    const std::uint64_t top = word(parameter.location) << unused;
    return parameter.isSigned ? static_cast<std::int64_t>(top) >> unused
                              : top >> unused;
  }
};

} // namespace invivo
