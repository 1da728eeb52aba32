#pragma once

namespace invivo {

/// Becomes the C or the C++ driver of Clang, with our plugin. The plugin does
/// all the rest, so no argument needs to be understood here.
int runCompiler(bool isCxx, int count, char **given);

} // namespace invivo
