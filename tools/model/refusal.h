#pragma once

#include "typesys/support/fields.h"

#include <cstdint>
#include <string>

namespace invivo {

/// A system call that the sandbox made fail, though Linux might have done it.
struct RefusedCall {
  std::string name;
  /// As the program gave it, or a peer's address; empty for none.
  std::string path;
  /// It failed only because the image does not say whether the path exists.
  bool isOfUnknownPath = false;
  bool isAfterCall = false;
  std::uint64_t executions = 1;
  /// In a summary: the function that was being fuzzed.
  std::string point;

  /// Such as "system call 'openat' on 'a.conf'".
  std::string describe() const {
    return "system call '" + name +
           (path.empty() ? "'" : "' on '" + path + "'");
  }
  std::string remedy() const {
    if (!isOfUnknownPath &&
        (name == "connect" || name.starts_with("sendm") || name == "sendto"))
      return "capture a run in which that peer answers";
    if (!path.empty())
      return "capture a run that reads it, within --file-limit";
    return isAfterCall
               ? "end the executions before it, with --until return or "
                 "--max-steps"
               : "choose a point that comes after it, or that does not make it";
  }
};
INVIVO_FIELDS(RefusedCall, v.name, v.path, v.isOfUnknownPath, v.isAfterCall,
              v.executions)

} // namespace invivo
