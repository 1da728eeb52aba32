// A system call that touches neither errno nor anything that a host can
// replace.
#pragma once

#include <sys/syscall.h>

#include <array>
#include <cstddef>
#include <type_traits>

namespace invivo {

/// Returns -errno on failure.
template <class... Arguments>
long rawSyscall(long number, Arguments... arguments) {
  [[maybe_unused]] const auto word = []<class T>(T value) {
    if constexpr (std::is_pointer_v<T>)
      return reinterpret_cast<long>(value);
    else
      return static_cast<long>(value);
  };
  const std::array<long, 6> words = {word(arguments)...};
  register long r10 asm("r10") = words[3];
  register long r8 asm("r8") = words[4];
  register long r9 asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(r10), "r"(r8),
                 "r"(r9)
               : "rcx", "r11", "memory");
  return number;
}

} // namespace invivo
