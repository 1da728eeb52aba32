// The names by which users refer to functions.
#pragma once

#include "capture/image/snapshot.h"
#include "typesys/constraints/config.h"

#include <set>
#include <string>
#include <vector>

namespace invivo {

/// With parameter types, for C++.
std::string demangled(const std::string &linkageName);

/// With scopes, but no parameters or template arguments of its own.
std::string qualifiedName(const std::string &linkageName);

/// The same, without the scopes.
std::string baseName(const std::string &linkageName);

/// "function file:line:column", or "function (module+offset)".
std::string describeFrame(const StackFrame &frame);

/// `typed` may be the linkage name, or the demangled or qualified name with any
/// outer scopes left off.
bool namesFunction(const std::string &typed, const std::string &linkageName);

/// The entries that name it.
std::vector<const PointConfig *> entriesFor(const Config &config,
                                            const std::string &linkageName);

/// With `names`, an entry for each, and the configuration's for those only.
Config choosePoints(const Config &config,
                    const std::vector<std::string> &names);

/// "did you mean 'a' or 'b'?", or empty if no name is near.
std::string suggestNames(const std::string &typed,
                         const std::set<std::string> &linkageNames);

} // namespace invivo
