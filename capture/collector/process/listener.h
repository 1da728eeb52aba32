// Where the host's processes find the collector, and what they preload for
// that.
#pragma once

#include "capture/collector/process/connection.h"

#include <array>
#include <map>

namespace invivo {

class Listener {
public:
  static Result<Listener> open();

  /// Adds what makes a process load `runtime` and come here.
  Result<> invite(const Path &runtime,
                  std::map<std::string, std::string> &environment) const;

  /// For an abstract name and for a path. The second may be -1.
  std::array<int, 2> descriptors() const {
    return {sockets[0].get(), sockets[1].get()};
  }

  /// Nothing for another user's process that the host did not start.
  Result<std::optional<Connection>> accept(int descriptor) const;

private:
  Result<std::string> preloadName(const Path &runtime) const;

  /// Any user can pass through it.
  Result<TemporaryFolder> folder = TemporaryFolder::create();
  std::string name;
  std::array<FileDescriptor, 2> sockets;
};

} // namespace invivo
