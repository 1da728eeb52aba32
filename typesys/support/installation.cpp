#include "typesys/support/installation.h"

#include <dlfcn.h>
#include <link.h>

namespace invivo {
namespace {

using Path = std::filesystem::path;

/// This code is in a command, in a helper or in the shared library.
Path findHelperFolder() {
  Dl_info info{};
  link_map *module = nullptr;
  dladdr1(reinterpret_cast<void *>(&findHelperFolder), &info,
          reinterpret_cast<void **>(&module), RTLD_DL_LINKMAP);
  std::error_code ignored;
  const Path folder =
      (module && *module->l_name != '\0'
           ? std::filesystem::canonical(module->l_name, ignored)
           : std::filesystem::read_symlink("/proc/self/exe", ignored))
          .parent_path();
  return folder.string().ends_with("/" INVIVO_HELPER_DIR)
             ? folder
             : folder.parent_path() / INVIVO_HELPER_DIR;
}

/// At once, as a library may be loaded by a relative path.
const Path helperFolder = findHelperFolder();

} // namespace

Path clangPath() {
  std::error_code ignored;
  const Path link = helperFolder / "clang";
  const Path target = std::filesystem::read_symlink(link, ignored);
  return target.empty() ? link : (helperFolder / target).lexically_normal();
}

Path wrapperPath() {
  return helperFolder.parent_path().parent_path() / "bin/invivo-cc";
}
Path versionCheckPath() { return helperFolder / "libinvivo_version_check.so"; }
Path passPluginPath() { return helperFolder / "libinvivo_pass.so"; }
Path runtimeLibraryPath() { return helperFolder / runtimeLibraryName; }
Path enginePath() { return helperFolder / "invivo-engine"; }
Path workerPath() { return helperFolder / "invivo-worker"; }
Path targetPath() { return helperFolder / "invivo-target"; }
Path headerFolderPath() { return helperFolder / "include"; }

} // namespace invivo
