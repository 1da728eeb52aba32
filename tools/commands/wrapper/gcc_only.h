#pragma once

#include <string>
#include <vector>

namespace invivo {

/// For arguments with which Clang has failed. It writes no output file.
bool doesOnlyGccAccept(const std::string &gcc, const std::string &clang,
                       const std::vector<std::string> &arguments);

} // namespace invivo
