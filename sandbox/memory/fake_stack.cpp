#include "sandbox/memory/fake_stack.h"

#include "capture/runtime/raw_syscall.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/shadow.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace invivo::sandbox {
namespace {

constexpr unsigned classCount = 11;
constexpr std::uint64_t mostFrames = 256;

constexpr std::uint64_t frameSize(unsigned sizeClass) {
  return 64ULL << sizeClass;
}
constexpr std::uint64_t frameCount(unsigned sizeClass) {
  return std::clamp<std::uint64_t>(16 * pageSize / frameSize(sizeClass), 8,
                                   mostFrames);
}
constexpr Address ringStart(unsigned sizeClass) {
  return fakeStackArea.begin + sizeClass * megabyte;
}

struct Ring {
  std::uint64_t turns = 0;
  std::array<bool, mostFrames> isTaken{};
};

constinit std::array<Ring, classCount> rings{};
constinit bool wasUsed = false;

/// 0 makes the function use the real stack.
template <unsigned Class> Address takeFrame() {
  Ring &ring = rings[Class];
  wasUsed = true;
  // Few frames are live at once, except in recursion, where looking is futile.
  for (unsigned tries = 0; tries < 8; ++tries) {
    const std::uint64_t index = ring.turns++ % frameCount(Class);
    if (ring.isTaken[index])
      continue;
    ring.isTaken[index] = true;
    const Address frame = ringStart(Class) + index * frameSize(Class);
    // Where the pass looks for the flag that it clears on return.
    pointerAt<bool *>(frame + frameSize(Class))[-1] = &ring.isTaken[index];
    __builtin_memset(shadowOf(frame), 0, frameSize(Class) / shadowGranule);
    return frame;
  }
  return 0;
}

template <unsigned Class> void returnFrame(Address frame) {
  poison({frame, frame + frameSize(Class)}, Poison::StackAfterReturn);
  rings[Class].isTaken[(frame - ringStart(Class)) / frameSize(Class)] = false;
}

#define FRAME_HOOKS(size)                                                      \
  Hook{"__asan_stack_malloc_" #size, addressOf(takeFrame<size>)},              \
      (Hook{"__asan_stack_free_" #size, addressOf(returnFrame<size>)})

const std::array hooks = {
    Hook{"__asan_option_detect_stack_use_after_return",
         addressOf(&usesFakeStack)},
    FRAME_HOOKS(0),
    FRAME_HOOKS(1),
    FRAME_HOOKS(2),
    FRAME_HOOKS(3),
    FRAME_HOOKS(4),
    FRAME_HOOKS(5),
    FRAME_HOOKS(6),
    FRAME_HOOKS(7),
    FRAME_HOOKS(8),
    FRAME_HOOKS(9),
    FRAME_HOOKS(10),
};

} // namespace

bool reserveFakeStack() {
  return rawSyscall(SYS_mmap, fakeStackArea.begin, fakeStackArea.size(),
                    PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
                    0) > 0 &&
         enableShadow(fakeStackArea);
}

void resetFakeStack() {
  if (!wasUsed)
    return;
  wasUsed = false;
  for (unsigned i = 0; i < classCount; ++i) {
    const std::uint64_t used = std::min(rings[i].turns, frameCount(i));
    // So that nothing of one execution shows in the next.
    std::memset(pointerAt(ringStart(i)), 0, used * frameSize(i));
    std::fill_n(rings[i].isTaken.begin(), used, false);
    rings[i].turns = 0;
  }
}

Address fakeFrameHolding(Address address) {
  const std::uint64_t sizeClass = (address - fakeStackArea.begin) / megabyte;
  return sizeClass < classCount ? alignDown(address, frameSize(sizeClass)) : 0;
}

std::span<const Hook> fakeStackHooks() { return hooks; }

} // namespace invivo::sandbox
