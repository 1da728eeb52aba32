#include "sandbox/checks/unwinder_hooks.h"

#include "sandbox/guest/control.h"
#include "sandbox/kernel/stacks.h"

#include <link.h>

namespace invivo::sandbox {
namespace {

/// The start of glibc's dl_find_object, which older headers lack.
struct FoundObject {
  std::uint64_t flags;
  AddressRange range;
  Address linkMap;
  Address unwindIndex;
};

using Visitor = int(dl_phdr_info *, std::size_t, void *);

constinit Address guestFindObject = 0;
constinit Address guestIterate = 0;
constinit Address lastAsker = 0;

/// Code without checks can throw past frames with them. An unwinder asks for
/// each frame from one depth, and starts each throw at another, so the stack is
/// not cleared again and again.
void expectThrow() {
  const Address here = addressOf(__builtin_frame_address(0));
  if (here != lastAsker)
    forgetFrames(here);
  lastAsker = here;
  constexpr std::int64_t stepsOfFrame = 100;
  takeSteps(continuation.weighsByTime ? stepsOfFrame : 0);
}

int findObject(Address address, FoundObject *found) {
  expectThrow();
  for (const auto &[code, index] : unwindableCode)
    if (address - code.p_vaddr < code.p_memsz) {
      *found = {.range = {code.p_vaddr, code.p_vaddr + code.p_memsz},
                .unwindIndex = index.p_vaddr};
      return 0;
    }
  return pointerAt<decltype(findObject)>(guestFindObject)(address, found);
}

/// Ours come last, as the first is taken for the program. The short size tells
/// libgcc not to cache them.
int iterate(Visitor *visit, void *data) {
  expectThrow();
  int result = pointerAt<decltype(iterate)>(guestIterate)(visit, data);
  for (std::size_t i = 0; result == 0 && i < unwindableCode.size(); ++i) {
    dl_phdr_info info{.dlpi_name = "invivo",
                      .dlpi_phdr = &unwindableCode[i].code,
                      .dlpi_phnum = 2};
    result = visit(&info, offsetof(dl_phdr_info, dlpi_adds), data);
  }
  return result;
}

const std::array hooks = {
    Hook{"_dl_find_object", addressOf(findObject), &guestFindObject},
    Hook{"dl_iterate_phdr", addressOf(iterate), &guestIterate}};

} // namespace

std::span<const Hook> unwinderHooks() { return hooks; }

} // namespace invivo::sandbox
