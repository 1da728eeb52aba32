#pragma once

namespace invivo {

/// As many as Linux can be built for. A plain cpu_set_t holds fewer.
inline constexpr unsigned mostProcessors = 8192;

/// Those that a process may run on; 0 stands for this one.
unsigned countProcessors(int processId = 0);

} // namespace invivo
