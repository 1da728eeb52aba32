// Passes a piped standard input on to the host, and keeps what comes after the
// first snapshot. It takes from our pipe only what the host has taken from its
// own, so the commands that follow in a script still get the rest.
#pragma once

#include "capture/image/files.h"

#include <mutex>
#include <optional>
#include <thread>

namespace invivo {

class InputRelay {
public:
  /// Does nothing unless standard input is a pipe. Keeps about `limit` bytes.
  explicit InputRelay(std::uint64_t limit);

  /// To become the host's standard input, or -1.
  int hostsEnd() const { return readEnd.get(); }
  bool isHostsPipe(std::uint64_t inode) const;

  /// How many of the kept bytes the host has read. Keeping starts with the
  /// first call.
  std::uint64_t position();

  struct Kept {
    std::string bytes;
    /// Nothing followed them.
    bool isWhole = false;
    bool isOverLimit = false;
  };
  /// Once the host has ended.
  Kept finish();

private:
  void relay(const std::stop_token &stop);
  std::size_t unread() const;

  std::uint64_t limit;
  FileDescriptor readEnd;
  FileDescriptor writeEnd;
  std::mutex mutex;
  bool isKeeping = false;
  /// Without keeping, only the last batch.
  Kept kept;
  /// Where the last batch ends, counted from the start of what is kept.
  std::uint64_t passedOn = 0;
  std::jthread thread;
};

} // namespace invivo
