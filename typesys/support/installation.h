// Where invivo's own parts are: found from the running code, so that a build
// tree and a moved installation both work.
#pragma once

#include <filesystem>

namespace invivo {

inline constexpr const char *runtimeLibraryName = "libinvivo_runtime.so";

std::filesystem::path clangPath();
std::filesystem::path wrapperPath();
std::filesystem::path passPluginPath();
std::filesystem::path versionCheckPath();
std::filesystem::path runtimeLibraryPath();
std::filesystem::path enginePath();
std::filesystem::path workerPath();
/// What an exported target starts from.
std::filesystem::path targetPath();
std::filesystem::path headerFolderPath();

} // namespace invivo
