// What a user may have meant by a name that is not known.
#pragma once

#include <string>
#include <vector>

namespace invivo {

/// "did you mean 'a' or 'b'?", or empty if no name is near. A name also counts
/// without its scopes.
std::string suggest(const std::string &typed,
                    const std::vector<std::string> &names);

/// The same, and a list of the names unless it is long. Never empty.
std::string offer(const std::string &typed,
                  const std::vector<std::string> &names);

} // namespace invivo
