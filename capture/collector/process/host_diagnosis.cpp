#include "capture/collector/process/host_diagnosis.h"

#include "capture/collector/process/elf_file.h"

#include <fmt/format.h>
#include <llvm/Support/Program.h>

#include <filesystem>

namespace invivo {
namespace {

std::optional<std::string> explainSanitizer(const ElfFile &file,
                                            const std::string &name) {
  for (const auto &[symbol, sanitizer] :
       {std::pair{"__asan_init", "AddressSanitizer"},
        {"__tsan_init", "ThreadSanitizer"},
        {"__msan_init", "MemorySanitizer"},
        {"__lsan_init", "LeakSanitizer"}})
    if (std::ranges::count(file.imports, symbol) > 0 ||
        std::ranges::count(file.table.symbols, symbol, &ElfSymbol::name) > 0)
      return fmt::format(
          "'{}' is built with {}, whose allocator and shadow memory cannot be "
          "saved; build it with invivo-cc and without -fsanitize, as invivo "
          "adds its own checks",
          name, sanitizer);
  return std::nullopt;
}

} // namespace

std::string explainSilentHost(const std::string &command) {
  const auto path = llvm::sys::findProgramByName(command);
  if (const auto file = path ? readElf(*path) : std::nullopt) {
    if (!file->hasInterpreter)
      return fmt::format("'{}' is statically linked, so the capture runtime "
                         "cannot be loaded into it; link it without -static",
                         command);
    if (const auto explanation = explainSanitizer(*file, command))
      return *explanation;
  }
  return fmt::format(
      "'{}' ran no code that was built with invivo-cc; rebuild the library "
      "with CC=invivo-cc CXX=invivo-c++ (after `make`, if the Makefile chooses "
      "GCC itself), and check that the program loads that "
      "copy, is linked dynamically and is given LD_PRELOAD, which sudo, su and "
      "env -i take away",
      command);
}

std::string explainOwnAllocator(int process) {
  const std::string link = fmt::format("/proc/{}/exe", process);
  std::error_code ignored;
  const std::string name = std::filesystem::read_symlink(link, ignored);
  if (const auto file = readElf(link))
    if (const auto explanation = explainSanitizer(*file, name))
      return *explanation;
  return fmt::format(
      "'{}' brings its own allocator, so invivo cannot see where its heap "
      "objects begin and end; build it with the system's malloc, or link that "
      "allocator as a shared library",
      name);
}

} // namespace invivo
