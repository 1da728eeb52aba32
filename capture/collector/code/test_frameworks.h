// Tells a test framework that is bundled with a library from that library.
//
// A framework is a group of files that the rest does not use, and that the host
// mostly calls with its own place in the source, so that a failed check can be
// named.
#pragma once

#include "capture/collector/code/library_scope.h"
#include "capture/objects/manifest.h"
#include "typesys/bitcode/program.h"

#include <deque>

namespace invivo {

class TestFrameworks {
public:
  /// Returns their source files. `manifests` are those of `program`, and only
  /// grow from call to call. Where no library would be left, there is none.
  std::set<std::string> find(const std::deque<Manifest> &manifests,
                             const HostCode &host, Program &program);

private:
  /// Of each of the host's functions, by its file in the program and its name.
  std::map<std::pair<std::size_t, std::string>, std::vector<Program::CallSite>>
      calls;
};

} // namespace invivo
