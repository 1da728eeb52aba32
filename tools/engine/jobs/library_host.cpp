#include "tools/engine/jobs/library_host.h"

#include "capture/collector/code/embedded_files.h"
#include "typesys/support/installation.h"
#include "typesys/support/subprocess.h"

#include <fcntl.h>
#include <unistd.h>

namespace invivo {
namespace {

Result<> checkLibraries(const Paths &libraries) {
  constexpr std::uint64_t largestLibrary = 8ULL << 30;
  bool hasBitcode = false;
  for (const Path &library : libraries)
    hasBitcode |=
        !findEmbeddedFiles(INVIVO_TRY(readFile(library, largestLibrary)))
             .empty();
  if (!hasBitcode)
    return fail("'{}' holds no bitcode; give a shared library or an archive "
                "that was built "
                "with invivo-cc",
                libraries.front().string());
  return {};
}

/// The source's path is made relative, so that each run has the same code, and
/// the folder is no part of the project.
Texts linkCommand(const Paths &libraries, const Path &folder) {
  Texts command = {wrapperPath(),
                   "-g",
                   "-fdebug-compilation-dir=.",
                   "library-host.c",
                   "-o",
                   folder / "library-host",
                   "-Wl,--disable-new-dtags,--no-as-needed,--whole-archive"};
  for (const Path &library : libraries) {
    const Path path = absolute(library).lexically_normal();
    command.insert(command.end(), {"-Xlinker", path, "-Xlinker", "-rpath",
                                   "-Xlinker", path.parent_path()});
  }
  command.insert(command.end(),
                 {"-Wl,--no-whole-archive,--as-needed", "-lstdc++", "-lm"});
  return command;
}

/// The linker's first line is often only the place.
std::string_view firstComplaint(std::string_view log) {
  const std::size_t place = log.find("':\n");
  if (place < log.find('\n'))
    log.remove_prefix(place + 3);
  return log.substr(0, log.find('\n'));
}

} // namespace

Result<Path> buildLibraryHost(const Paths &libraries, const Path &folder) {
  INVIVO_TRY(checkLibraries(libraries));
  INVIVO_TRY(
      writeFile(folder / "library-host.c", "int main(void) { return 0; }\n"));
  const Path logPath = folder / "log";
  const FileDescriptor log(
      open(logPath.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (!log)
    return fileError("write", logPath, errno);
  if (INVIVO_TRY(Subprocess::start({.command = linkCommand(libraries, folder),
                                    .descriptors = {{STDERR_FILENO, log.get()}},
                                    .workingFolder = folder}))
          .wait() != 0)
    return fail("cannot link a program with '{}' ({}); give only shared "
                "libraries and archives, "
                "and a further --library for each that they need",
                libraries.front().string(),
                firstComplaint(INVIVO_TRY(readFile(logPath, maxInputSize))));
  return folder / "library-host";
}

} // namespace invivo
