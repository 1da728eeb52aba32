// A module's imports, as its dynamic section in the guest's memory gives them.
#pragma once

#include "capture/image/snapshot.h"
#include "sandbox/guest/hooks.h"

namespace invivo::sandbox {

/// The others are addresses, which the module may compare.
enum class Imports : std::uint8_t { All, OnlyCalled };

/// Binds those with the hooks' names to the hooks, while its memory is
/// writable. The functions themselves stay whole, so that a hook can call its
/// own.
void redirectImports(const LoadedModule &module, std::span<const Hook> hooks,
                     Imports which);

} // namespace invivo::sandbox
