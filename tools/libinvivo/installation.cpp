#include "tools/libinvivo/installation.h"

namespace invivo {
namespace {

std::filesystem::path helper(const char *name) {
  std::error_code ignored;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  return program.parent_path().parent_path() / INVIVO_HELPER_DIR / name;
}

} // namespace

std::filesystem::path passPluginPath() { return helper(INVIVO_PASS); }
std::filesystem::path runtimeLibraryPath() { return helper(INVIVO_RUNTIME); }
std::filesystem::path workerPath() { return helper("invivo-worker"); }
std::filesystem::path headerFolderPath() { return helper("include"); }

} // namespace invivo
