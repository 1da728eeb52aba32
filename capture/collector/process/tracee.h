// Reading and steering a thread that this thread traces, and that has stopped.
#pragma once

#include "typesys/support/address.h"

#include <sys/user.h>

#include <cstring>
#include <string>
#include <vector>

namespace invivo {

inline constexpr std::string_view callInstruction = "\x0f\x05";

/// As far as it can be read.
std::string readMemory(int thread, Address address, std::size_t size);

/// Zeros stand in for what cannot be read.
template <class T> T readValue(int thread, Address address) {
  T value{};
  const std::string bytes = readMemory(thread, address, sizeof value);
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

/// The first `size` bytes that an array of iovec describes.
std::string readParts(int thread, Address parts, std::size_t count,
                      std::size_t size);

struct CodeMapping {
  AddressRange range;
  std::string path;

  bool isRuntime() const;
};
std::vector<CodeMapping> listCode(int thread);

user_regs_struct registersOf(int thread);

/// Of a thread that has stopped for a fault: whether that is in the runtime, or
/// in a function such as memchr that it has called.
bool isFaultInRuntime(int thread);

} // namespace invivo
