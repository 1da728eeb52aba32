// With address randomisation, a collision is rare and a new start cures it.
// Without, every process has its program, its libraries and its stack in the
// same places. The worker is linked at an address of its own, moves its
// libraries by asking for Linux's other layout, and gives up its first stack.
#include "sandbox/start_up.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

namespace invivo::sandbox {
namespace {

constexpr int maxAttempts = 8;
constexpr const char *attemptVariable = "INVIVO_START";
int attempt = 1;
const char *program = nullptr;
std::vector<char *> ownArguments;

/// With the null at its end.
std::vector<char *> copyOf(char **list) {
  std::vector<char *> copy;
  for (; *list; ++list)
    copy.push_back(strdup(*list));
  copy.push_back(nullptr);
  return copy;
}

AddressRange firstStack() {
  std::ifstream maps("/proc/self/maps");
  AddressRange range;
  char dash = 0;
  for (std::string rest; maps >> std::hex >> range.begin >> dash >> range.end &&
                         std::getline(maps, rest);)
    if (rest.ends_with("[stack]"))
      return range;
  return {};
}

} // namespace

void runOnOwnStack(char **arguments, void (*body)()) {
  if (const char *earlier = std::getenv(attemptVariable))
    attempt = static_cast<int>(std::strtol(earlier, nullptr, 10));
  unsetenv(attemptVariable);
  program = strdup(pointerAt<char>(getauxval(AT_EXECFN)));
  ownArguments = copyOf(arguments);
  static std::vector<char *> environment = copyOf(environ);
  environ = environment.data();
  program_invocation_name = program_invocation_short_name =
      ownArguments.front();

  constexpr std::size_t size = 64 * megabyte;
  ucontext_t context{};
  getcontext(&context);
  context.uc_stack.ss_size = size;
  context.uc_stack.ss_sp =
      mmap(nullptr, size, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  makecontext(&context, body, 0);
  setcontext(&context);
  std::abort();
}

Path ownProgram() { return program; }

std::vector<std::string> ownCommandLine() {
  return {ownArguments.begin(), ownArguments.end() - 1};
}

Result<> claimAddresses(Sandbox &sandbox) {
  const AddressRange stack = firstStack();
  if (std::ranges::any_of(sandbox.ranges(), [&](AddressRange range) {
        return range.overlaps(stack);
      }))
    munmap(pointerAt(stack.begin), stack.size());
  if (INVIVO_TRY(sandbox.reserveAddresses()))
    return {};
  if (attempt < maxAttempts) {
    personality(personality(0xffffffff) ^ ADDR_COMPAT_LAYOUT);
    setenv(attemptVariable, std::to_string(attempt + 1).c_str(), 1);
    execv(program, ownArguments.data());
  }
  return fail("the snapshot's addresses are in use by invivo itself; capture "
              "again with address randomisation on, from a position-"
              "independent executable");
}

} // namespace invivo::sandbox
