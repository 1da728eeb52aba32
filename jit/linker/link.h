// Links compiled files into this process with ORC. The code stays for good.
#pragma once

#include "capture/image/image.h"
#include "jit/code/compiled_file.h"

#include <span>

namespace invivo {

struct LinkedFiles {
  LinkedCode code;
  /// For each file, the memory of its .text section.
  std::vector<AddressRange> text;
  /// For each file, the address of its bytes for
  /// CompiledFile::withNullArguments.
  std::vector<Address> nullArguments;
  /// For each file, the addresses of its sections and of the data that it
  /// imports.
  std::vector<std::map<std::string, Address, std::less<>>> placed;
};

struct CompiledDrivers {
  std::span<const synthesis::Driver> all;
  std::string object;
  /// These files call a stub in place of each driver's function.
  std::set<std::size_t> observedFiles;
  std::vector<Address> stubs;
};

Result<LinkedFiles> linkFiles(const Image &image, const Snapshot &snapshot,
                              const std::vector<CompiledFile> &files,
                              const CompiledDrivers &drivers,
                              const SandboxSymbols &sandbox);

} // namespace invivo
