// A planted bug has its kind in a comment, on the line where it is to be found.
#pragma once

#include "test/support/workspace.h"

#include <set>
#include <sstream>

namespace invivo::test {

/// "file:line kind", once for each.
using Places = std::multiset<std::string>;

inline Places markedIn(const Workspace &space, const std::string &files) {
  std::istringstream lines(space.output("grep -Hno '/\\* [a-z-]* \\*/$' " +
                                        files +
                                        R"( | sed 's|:/\*||; s| \*/||')"));
  Places places;
  for (std::string line; std::getline(lines, line);)
    places.insert(line);
  return places;
}

inline Places placesOf(const Json &findings) {
  Places places;
  for (const Json &finding : findings)
    places.insert(fmt::format(
        "{}:{} {}", finding["file"].get<Path>().filename().string(),
        finding["line"].get<int>(), finding["kind"].get<std::string>()));
  return places;
}

} // namespace invivo::test
