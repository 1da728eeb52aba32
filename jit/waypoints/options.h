// The domains that code is compiled for.
#pragma once

#include "jit/waypoints/include/invivo/domain.h"

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace invivo {

struct WaypointOptions {
  struct Entry {
    std::string name;
    /// Null for one that the code declares.
    const waypoints::Domain *hooks = nullptr;
    /// Of a user's hooks.
    std::string hash;
  };

  std::vector<Entry> domains;
  /// Line numbers by file.
  std::map<std::string, std::set<std::uint32_t>> changed;
  std::function<bool(const std::string &file, const std::string &linkageName)>
      isLibrary;
};

/// The name that INVIVO_DOMAIN was given, if it has made this function; else
/// empty.
inline std::string_view declaredDomainOf(std::string_view linkageName) {
  constexpr std::string_view prefix = "invivo_v1_domain_";
  return linkageName.starts_with(prefix) ? linkageName.substr(prefix.size())
                                         : "";
}

} // namespace invivo
