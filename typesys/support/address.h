// Addresses in a captured process. They are numbers, not pointers: only the
// process itself and the sandbox may follow them.
#pragma once

#include <cstdint>

namespace invivo {

using Address = std::uint64_t;

inline constexpr std::uint64_t pageSize = 4096;
inline constexpr std::uint64_t megabyte = 1ULL << 20;

struct AddressRange {
  Address begin = 0;
  Address end = 0;

  constexpr std::uint64_t size() const { return end - begin; }
  constexpr bool contains(Address address) const {
    return begin <= address && address < end;
  }
  constexpr bool overlaps(AddressRange other) const {
    return begin < other.end && other.begin < end;
  }
};

/// `alignment` is a power of two.
constexpr std::uint64_t alignDown(std::uint64_t value,
                                  std::uint64_t alignment) {
  return value & ~(alignment - 1);
}
constexpr std::uint64_t alignUp(std::uint64_t value, std::uint64_t alignment) {
  return alignDown(value + alignment - 1, alignment);
}

template <class T = std::uint8_t> T *pointerAt(Address address) {
  return reinterpret_cast<T *>(address);
}
template <class T> Address addressOf(T *pointer) {
  return reinterpret_cast<Address>(pointer);
}

} // namespace invivo
