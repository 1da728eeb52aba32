#pragma once

namespace invivo {

/// Runs the C or the C++ driver of Clang with our plugin, which does all the
/// rest.
int runCompiler(bool isCxx, int count, char **given);

} // namespace invivo
