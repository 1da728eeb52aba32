#include "sandbox/memory/invented.h"

#include "jit/code/linked_code.h"
#include "sandbox/guest/control.h"
#include "sandbox/memory/heap.h"
#include "sandbox/memory/shadow.h"

namespace invivo::sandbox {
namespace {

using synthesis::Filling;
using Use = InventedMemory::Use;

/// Once the input has run out, lists and trees end at this depth.
constexpr unsigned usualDepth = 3;

/// In rax and in xmm0.
struct Zeros {
  long integer;
  double real;
};

Zeros returnZeros() {
  invented.hasCalledBack = true;
  return {};
}

template <Use Kind> void checkPointerLoad(Address at) {
  if ((inspects || !isShortAndUsable(at, sizeof(Address))) &&
      !invented.prepare({at, at + sizeof(Address)}, Kind))
    checkAccess(pointerAt(at), sizeof(Address), false, nullptr);
}

const std::array hooks = {
    Hook{imports::loadPointer, addressOf(checkPointerLoad<Use::Pointer>)},
    Hook{imports::loadOptionalPointer,
         addressOf(checkPointerLoad<Use::OptionalPointer>)},
};

} // namespace

void InventedMemory::reset() {
  blockCount = flagCount = fillingCount = 0;
  hasCalledBack = false;
}

InventedMemory::Block *InventedMemory::add(std::uint64_t size) {
  size = alignUp(size, shadowGranule);
  const Address start =
      blockCount < blocks.size() && size <= isAssigned.size() - flagCount
          ? heap.allocateForDriver(size, Family::Malloc)
          : 0;
  if (start == 0)
    return nullptr;
  poison({start, start + size}, Poison::Invented);
  std::fill_n(isAssigned.begin() + flagCount, size, false);
  blocks[blockCount] = {{start, start + size},
                        std::exchange(flagCount, flagCount + size),
                        blockCount};
  return &blocks[blockCount++];
}

Address InventedMemory::create(std::uint64_t size, std::string_view content) {
  Block *block = add(size);
  if (!block)
    return 0;
  block->content = content;
  return block->range.begin;
}

const InventedMemory::Block *
InventedMemory::blockHolding(Address address) const {
  for (const Block &block : std::span(blocks).first(blockCount))
    if (block.range.contains(address))
      return &block;
  return nullptr;
}

std::span<bool> InventedMemory::flagsOf(const Block &block,
                                        AddressRange range) {
  return std::span(isAssigned)
      .subspan(block.firstFlag + range.begin - block.range.begin, range.size());
}

std::string_view InventedMemory::takeContent(const Block &block,
                                             std::size_t size) {
  std::string_view &content = blocks[block.first].content;
  // Not substr, which can throw.
  const std::string_view taken(
      content.begin(), content.begin() + std::min(size, content.size()));
  content.remove_prefix(taken.size());
  return taken;
}

void InventedMemory::note(const Filling &filling) {
  if (fillingCount < log.size())
    log[fillingCount] = filling;
  ++fillingCount;
}

void InventedMemory::fillBytes(const Block &block, AddressRange range) {
  const std::span<bool> flags = flagsOf(block, range);
  for (auto start = flags.begin();
       (start = std::find(start, flags.end(), false)) != flags.end();) {
    const auto end = std::find(start, flags.end(), true);
    const Address at = range.begin + (start - flags.begin());
    const std::string_view bytes = takeContent(block, end - start);
    std::ranges::copy(bytes, pointerAt<char>(at));
    note({.block = block.range.begin,
          .offset = static_cast<std::uint32_t>(at - block.range.begin),
          .bytes = bytes});
    std::fill(start, end, true);
  }
}

void InventedMemory::fillString(Address start) {
  const Block *block = blockHolding(start);
  if (!block || flagsOf(*block, {start, start + 1}).front())
    return;
  const std::string_view content = blocks[block->first].content;
  const std::uint64_t length = std::min(content.find('\0'), content.size());
  prepare({start, std::min(start + length + 1, block->range.end - 1)},
          Use::Read);
}

void InventedMemory::fillPointer(const Block &block, Address at, Use use) {
  Filling filling{Filling::Kind::Pointer, block.range.begin,
                  static_cast<std::uint32_t>(at - block.range.begin)};
  const std::string_view choice =
      use == Use::OptionalPointer ? takeContent(block, 1) : "";
  const bool isNull =
      use == Use::OptionalPointer &&
      (choice.empty() ? block.depth >= usualDepth : choice[0] % 4 == 1);
  if (!isNull) {
    Block *target = add(synthesis::inventedSize);
    if (!target)
      endExecution(Ending::Abandoned);
    target->first = block.first;
    target->depth = block.depth + 1;
    filling.pointer = target->range.begin;
  }
  __builtin_memcpy(pointerAt(at), &filling.pointer, sizeof(Address));
  note(filling);
}

bool InventedMemory::prepare(AddressRange range, Use use) {
  const Block *block = blockHolding(range.begin);
  if (!block || range.end > block->range.end ||
      *shadowOf(range.begin) != static_cast<std::uint8_t>(Poison::Invented))
    return false;
  const std::span<bool> flags = flagsOf(*block, range);
  if (use >= Use::Pointer && std::ranges::count(flags, true) == 0)
    fillPointer(*block, range.begin, use);
  else if (use != Use::Write)
    fillBytes(*block, range);
  std::ranges::fill(flags, true);
  return true;
}

bool InventedMemory::takeForFunction(Address address) {
  const Block *block = blockHolding(address);
  if (!block || block->range.begin != address)
    return false;
  if (!std::exchange(flagsOf(*block, block->range).front(), true))
    note({Filling::Kind::Function, address});
  return true;
}

Address harmlessCallback() { return addressOf(returnZeros); }

std::span<const Hook> typedLoadHooks() { return hooks; }

} // namespace invivo::sandbox
