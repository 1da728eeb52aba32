// With no limit on the stack and much randomness, Linux often puts libraries
// where the sandbox needs its shadow. The program is then executed again, for
// another draw.
//
// That is done in the resolver of an indirect function, which the loader calls
// before any constructor, so nothing of the host's happens twice. It can call
// no library.
#include "capture/image/shadow_range.h"
#include "capture/runtime/protocol.h"
#include "capture/runtime/raw_syscall.h"
#include "capture/runtime/variables.h"

#include <elf.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <climits>

/// Where Linux has put the number of arguments, the arguments, the environment
/// and the auxiliary vector.
extern "C" char **initialStack asm("__libc_stack_end");

namespace invivo::runtime {
namespace {

/// For what the host maps later, which goes downwards.
constexpr Address room = Address{1} << 40;
/// Over a quarter of the draws are good.
constexpr unsigned mostDraws = 99;

constexpr const char *drawVariable = "INVIVO_DRAW";
constinit auto drawEntry = std::to_array("INVIVO_DRAW=00");
constinit std::array<char, PATH_MAX> program{};

/// A loader that was run by name has taken its own arguments away.
bool wasLoaderRun(char **afterEnvironment) {
  for (auto *entry = reinterpret_cast<Elf64_auxv_t *>(afterEnvironment);
       entry->a_type != AT_NULL; ++entry)
    if (entry->a_type == AT_BASE)
      return entry->a_un.a_val == 0;
  return true;
}

void avoidShadow() {
  rlimit stack{};
  if (addressOf(&program) > shadowRange.end + room ||
      rawSyscall(SYS_getrlimit, RLIMIT_STACK, &stack) != 0 ||
      stack.rlim_cur < room)
    return;
  char **arguments = initialStack + 1;
  char **inherited = arguments + addressOf(initialStack[0]) + 1;
  std::size_t count = 0;
  while (inherited[count])
    ++count;
  const unsigned draws = numberAt(findVariable(inherited, drawVariable));
  if (draws >= mostDraws || wasLoaderRun(inherited + count + 1) ||
      !findVariable(inherited, protocol::socketVariable))
    return;
  rawSyscall(SYS_readlink, "/proc/self/exe", program.data(),
             program.size() - 1);
  drawEntry[drawEntry.size() - 3] = static_cast<char>('0' + (draws + 1) / 10);
  drawEntry[drawEntry.size() - 2] = static_cast<char>('0' + (draws + 1) % 10);
  // The count comes first, in place of an earlier one, or of the null after the
  // arguments.
  auto **words = static_cast<char **>(
      __builtin_alloca((inherited - arguments) * sizeof(char *)));
  for (std::size_t i = 0; arguments + i < inherited; ++i)
    words[i] = arguments[i];
  char **environment = draws == 0 ? inherited - 1 : inherited;
  char *replaced = *environment;
  *environment = drawEntry.data();
  rawSyscall(SYS_execve, program.data(), words, environment);
  *environment = replaced;
}

/// The list keeps its end, as runtimes find the auxiliary vector behind it.
void hideDraws() {
  if (environ && *environ && valueIn(*environ, drawVariable))
    ++environ;
}

} // namespace

extern "C" auto *invivoResolveEarly() {
  avoidShadow();
  return hideDraws;
}

namespace {

[[gnu::ifunc("invivoResolveEarly")]] void callResolved();

[[gnu::constructor]] void finishDraws() { callResolved(); }

} // namespace
} // namespace invivo::runtime
