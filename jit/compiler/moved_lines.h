// Lets a file's machine code serve for a build in which its lines have moved.
#pragma once

#include "jit/code/compiled_file.h"

namespace invivo {

/// For a file with no domains of waypoints.
void moveLines(CompiledFile &file, const Moves &moves);

} // namespace invivo
