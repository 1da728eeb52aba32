// What the parts of the guest's kernel share. Nothing in this folder reaches
// the real kernel on the guest's behalf, except to manage the guest's memory.
//
// All records are made with `make`, in memory that the journal restores, so
// nothing here has to be undone after an execution.
#pragma once

#include "sandbox/guest/control.h"

#include <sys/syscall.h>

#include <cerrno>
#include <csignal>
#include <new>
#include <utility>

namespace invivo::sandbox {

struct Call {
  std::array<long, 6> arguments;

  long operator[](std::size_t position) const { return arguments[position]; }
  /// The upper half of an int's register is garbage.
  int integer(std::size_t position) const {
    return static_cast<int>(arguments[position]);
  }
  template <class T> T *pointer(std::size_t position) const {
    return pointerAt<T>(arguments[position]);
  }
  const char *path(std::size_t position) const {
    return pointer<const char>(position);
  }
};

struct Service {
  long number;
  /// Returns the result, -errno or one of the two below.
  long (*serve)(const Call &);
};

/// The thread waits, and the call is served again when it wakes.
inline constexpr long suspended = -1000;
/// By a signal: EINTR, unless its handler has SA_RESTART.
inline constexpr long interrupted = -1001;

std::span<const Service> descriptorServices();
std::span<const Service> transferServices();
std::span<const Service> pathServices();
std::span<const Service> statusServices();
std::span<const Service> pollServices();
std::span<const Service> memoryServices();
std::span<const Service> threadServices();
std::span<const Service> signalServices();
std::span<const Service> clockServices();
std::span<const Service> processServices();
std::span<const Service> identityServices();
std::span<const Service> forkServices();
std::span<const Service> epollServices();
std::span<const Service> notifierServices();
std::span<const Service> socketServices();
std::span<const Service> messageServices();
std::span<const Service> optionServices();

/// Returns -error, and notes that a real system might have done the call.
long refuse(int error, std::string_view path = {});
/// For a call that is not served at all, and so may be granted.
long refuseWhole(int error, const Call &call);
/// For a call that would have reached a machine or a program that the real run
/// did not talk to. Its caller asks `isGranted` first.
long refuseUnreached(int error, std::string_view destination);
/// As `refuseWhole`, with ENOENT.
long refuseUnknownPath(std::string_view path);

/// Of the call that is being served.
inline constinit long currentNumber = 0;

inline long succeed(const Call & /*call*/) { return 0; }
template <int Error> long refuseWith(const Call &call) {
  return refuseWhole(Error, call);
}

/// The guest's memory, checked as for an access by its own code.
std::span<char> guestBytes(Address start, std::uint64_t size, Access access);

/// A null pointer is left alone. Returns 0.
template <class T> long store(long address, const T &value) {
  if (address != 0)
    __builtin_memcpy(guestBytes(address, sizeof value, Access::Write).data(),
                     &value, sizeof value);
  return 0;
}

/// As `store`, for what the guest passes.
template <class T> T fetch(long address) {
  T value;
  __builtin_memcpy(&value,
                   guestBytes(address, sizeof value, Access::Read).data(),
                   sizeof value);
  return value;
}

/// Zeroed, and aligned to 16.
void *allocateRecord(std::size_t size);

template <class T> T &make(const T &value = {}) {
  return *new (allocateRecord(sizeof(T))) T(value);
}

} // namespace invivo::sandbox
