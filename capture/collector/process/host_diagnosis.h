// Why a program cannot be captured, read from its file.
#pragma once

#include <string>

namespace invivo {

/// For a program that loaded no file of invivo-cc's. `command` is as typed.
std::string explainSilentHost(const std::string &command);

/// For a running program whose malloc is not the runtime's.
std::string explainOwnAllocator(int process);

} // namespace invivo
