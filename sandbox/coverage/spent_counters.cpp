#include "sandbox/coverage/spent_counters.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace invivo::sandbox {
namespace {

/// `addb $1, displacement(%rip)`, which differs from `movb` in its opcode
/// alone.
struct [[gnu::packed]] AddOne {
  static constexpr std::uint8_t add = 0x80;
  static constexpr std::uint8_t move = 0xc6;
  static constexpr std::uint8_t relative = 0x05;

  std::uint8_t opcode;
  std::uint8_t addressing;
  std::int32_t displacement;
  std::uint8_t immediate;
};

/// 0 if the bytes are no such instruction.
Address incrementedAt(const std::uint8_t *code) {
  AddOne one{};
  std::memcpy(&one, code, sizeof one);
  return one.addressing == AddOne::relative && one.immediate == 1
             ? addressOf(code) + sizeof one + one.displacement
             : 0;
}

} // namespace

SpentCounters::SpentCounters(const std::vector<Code> &given,
                             const Novelty &novelty) {
  for (const auto &[text, counters] : given) {
    if (counters.size() == 0)
      continue;
    File &file = files.emplace_back(
        File{{alignDown(text.begin, pageSize), alignUp(text.end, pageSize)}});
    const std::uint8_t *seen = novelty.rangesSeenBy(counters.begin);
    std::uint8_t *const end =
        pointerAt(std::max(text.begin, text.end - sizeof(AddOne)));
    // The counters are 128 MB away, so no other bytes spell their addresses.
    for (std::uint8_t *code = pointerAt(text.begin);
         (code = std::find(code, end, AddOne::add)) != end; ++code)
      if (const Address counter = incrementedAt(code);
          counters.contains(counter))
        file.increments.push_back({code, seen + (counter - counters.begin)});
  }
}

void SpentCounters::retire() {
  for (auto &[pages, increments] : files) {
    const auto spent = std::ranges::partition(
        increments, [](Increment one) { return *one.seen != UINT8_MAX; });
    if (spent.empty() || mprotect(pointerAt(pages.begin), pages.size(),
                                  PROT_READ | PROT_WRITE) != 0)
      continue;
    for (const Increment one : spent)
      *one.opcode = AddOne::move;
    mprotect(pointerAt(pages.begin), pages.size(), PROT_READ | PROT_EXEC);
    increments.erase(spent.begin(), spent.end());
  }
}

} // namespace invivo::sandbox
