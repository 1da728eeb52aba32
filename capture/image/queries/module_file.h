// What a debugger needs of a captured program or shared library.
#pragma once

#include "capture/image/image.h"

namespace invivo {

/// Whether its file still holds the captured code.
bool isStillOnDisk(const Image &image, const Snapshot &snapshot,
                   const LoadedModule &module);

/// An ELF file with the names of its functions and its unwind table, at their
/// captured addresses.
std::string makeSymbolFile(const Image &image, const Snapshot &snapshot,
                           const LoadedModule &module);

} // namespace invivo
