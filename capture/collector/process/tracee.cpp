#include "capture/collector/process/tracee.h"

#include "typesys/support/installation.h"

#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <algorithm>
#include <csignal>
#include <fstream>

namespace invivo {

std::string readMemory(int thread, Address address, std::size_t size) {
  std::string bytes(size, '\0');
  // Split at the first page's end, as the next may not exist.
  const std::size_t first =
      std::min(alignUp(address + 1, pageSize) - address, size);
  const iovec local{bytes.data(), size};
  const std::array<iovec, 2> remote = {
      {{pointerAt(address), first},
       {pointerAt(address + first), size - first}}};
  bytes.resize(std::max<ssize_t>(
      process_vm_readv(thread, &local, 1, remote.data(), remote.size(), 0), 0));
  return bytes;
}

std::string readParts(int thread, Address parts, std::size_t count,
                      std::size_t size) {
  std::string bytes;
  for (std::size_t i = 0; i < count && bytes.size() < size; ++i) {
    const auto part = readValue<iovec>(thread, parts + i * sizeof(iovec));
    bytes += readMemory(thread, addressOf(part.iov_base),
                        std::min(part.iov_len, size - bytes.size()));
  }
  return bytes;
}

bool CodeMapping::isRuntime() const {
  return path.ends_with(std::string("/") + runtimeLibraryName);
}

std::vector<CodeMapping> listCode(int thread) {
  std::vector<CodeMapping> mappings;
  std::ifstream maps(fmt::format("/proc/{}/maps", thread));
  for (std::string line; std::getline(maps, line);) {
    char *end = nullptr;
    const Address begin = std::strtoull(line.c_str(), &end, 16);
    const AddressRange range = {begin, std::strtoull(end + 1, &end, 16)};
    if (end[3] == 'x')
      mappings.push_back({range, line.substr(std::min(line.find_first_of("/["),
                                                      line.size()))});
  }
  return mappings;
}

user_regs_struct registersOf(int thread) {
  user_regs_struct registers{};
  ptrace(PTRACE_GETREGS, thread, 0, &registers);
  return registers;
}

bool isFaultInRuntime(int thread) {
  const user_regs_struct registers = registersOf(thread);
  siginfo_t details{};
  ptrace(PTRACE_GETSIGINFO, thread, 0, &details);
  // A host that runs out of stack may do so anywhere.
  constexpr std::uint64_t largestFrame = 16 * pageSize;
  if (details.si_code <= 0 ||
      addressOf(details.si_addr) + largestFrame - registers.rsp <
          2 * largestFrame)
    return false;
  const auto caller = readValue<Address>(thread, registers.rsp);
  return std::ranges::any_of(listCode(thread), [&](const CodeMapping &code) {
    return code.isRuntime() &&
           (code.range.contains(registers.rip) || code.range.contains(caller));
  });
}

} // namespace invivo
