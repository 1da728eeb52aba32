// With address randomisation, a collision is rare and a new start cures it.
// Without, every process has its program, its libraries and its stack in the
// same places. The worker is linked at an address of its own, moves its
// libraries by asking for another layout, and gives up its first stack.
#include "sandbox/start_up.h"
#include "sandbox/memory/shadow.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <pthread.h>
#include <sys/resource.h>

extern "C" unsigned long readAuxiliary(unsigned long) asm("__getauxval");

namespace invivo::sandbox {
namespace {

constexpr int maxAttempts = 8;
constexpr const char *attemptVariable = "INVIVO_START";
int attempt = 1;
const char *program = nullptr;
std::vector<char *> ownArguments;
constinit std::optional<std::array<unsigned long, 64>> auxiliary;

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

constexpr std::uint64_t usualStack = 8 * megabyte;

void limitStack(std::uint64_t size) {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::min(size, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
}

/// The C library has taken their size from the limit that we started with.
void giveThreadsUsualStacks() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, usualStack);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

/// Linux puts libraries below the room for the stack, which without a limit can
/// be in the shadow. Where that room cannot grow, its other layout may be
/// allowed; Docker refuses it.
void askForOtherLayout() {
  constexpr std::uint64_t step = 1ULL << 40;
  limitStack(attempt * step);
  if (rlimit limit{};
      getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < step)
    personality(personality(0xffffffff) ^ ADDR_COMPAT_LAYOUT);
}

} // namespace

/// The C library's reads the first stack, and LLVM calls it at any time.
extern "C" [[gnu::visibility("default")]] unsigned long
getauxval(unsigned long type) noexcept {
  return auxiliary && type < auxiliary->size() ? (*auxiliary)[type]
                                               : readAuxiliary(type);
}

void runOnOwnStack(char **arguments, void (*body)()) {
  // At once, or the heap that brk extends could grow into it.
  reserveShadow();
  limitStack(usualStack);
  giveThreadsUsualStacks();
  if (const char *earlier = std::getenv(attemptVariable))
    attempt = static_cast<int>(std::strtol(earlier, nullptr, 10));
  unsetenv(attemptVariable);
  program = strdup(pointerAt<char>(getauxval(AT_EXECFN)));
  ownArguments = copyOf(arguments);
  auxiliary.emplace();
  for (unsigned long type = 0; type < auxiliary->size(); ++type)
    (*auxiliary)[type] = readAuxiliary(type);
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
    askForOtherLayout();
    setenv(attemptVariable, std::to_string(attempt + 1).c_str(), 1);
    execv(program, ownArguments.data());
  }
  return fail("the snapshot's addresses are in use by invivo itself; capture "
              "again with address randomisation on, from a position-"
              "independent executable, or remove the hard limit of ulimit -s");
}

} // namespace invivo::sandbox
