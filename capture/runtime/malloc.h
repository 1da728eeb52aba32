#pragma once

namespace invivo::runtime {

/// Whether the host's calls to malloc end up in the arena.
bool isHostAllocator();

} // namespace invivo::runtime
