// The innermost callers of a call. Unwinding takes microseconds, so a chain is
// remembered with the places of its return addresses, and recognised by a look
// at those.
#pragma once

#include "typesys/support/address.h"

#include <array>

namespace invivo::runtime {

struct CallerChain {
  struct Link {
    Address place;
    Address returnAddress;
  };

  Address stackPointer;
  /// The stack is mapped at least up to here.
  Address stackTop;
  std::size_t length;
  std::array<Link, 8> links;
  /// Where the function of the first link starts, and whether that is also the
  /// function of another.
  Address function;
  bool isRecursive;

  /// The same in every run of a program, wherever it is loaded.
  std::uint64_t hash() const;
};

/// `stackPointer` is that of a frame of this thread, at its return address.
CallerChain unwindCallers(Address stackPointer);

/// Zeros are an empty one.
class CallerChains {
public:
  const CallerChain *find(Address stackPointer) const;
  void add(const CallerChain &chain);

private:
  struct Bucket {
    std::size_t added;
    std::array<CallerChain, 8> chains;
  };

  std::array<Bucket, 127> buckets;
};

} // namespace invivo::runtime
