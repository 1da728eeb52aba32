#include "sandbox/diagnosis/leaks.h"

#include "sandbox/guest/control.h"
#include "sandbox/kernel/files/mappings.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/page_journal.h"
#include "sandbox/memory/shadow.h"

#include <sys/mman.h>

#include <cstring>

namespace invivo::sandbox {
namespace {

using Chunk = Heap::Chunk;

/// Beyond this, the search gives up.
constexpr std::uint64_t mostBytes = 64 * megabyte;
constexpr std::size_t pointerBytes = 6;

struct Root {
  AddressRange range;
  /// It can hold blocks from before the capture, some of them freed.
  bool hasShadow = false;
};

AddressRange rangeOf(const Chunk &chunk) {
  return {chunk.address, chunk.address + chunk.size};
}

template <class Keep> Blocks liveBlocks(Keep keep) {
  Blocks blocks;
  for (const std::span<const Chunk> chunks : heap.chunks())
    for (const Chunk &chunk : chunks)
      if (!chunk.isFreed && keep(chunk))
        blocks.push_back(chunk);
  return blocks;
}

class Marker {
public:
  /// `blocks` are by address.
  Marker(const Blocks &blocks, std::size_t stride)
      : blocks(blocks), stride(stride), isMarked(blocks.size()),
        unmarked(blocks.size()) {}

  /// Marks the blocks that it points to.
  void scan(Root root) {
    scanned += root.range.size();
    if (unmarked == 0 || hasGivenUp())
      return;
    const AddressRange all = {blocks.front().address,
                              rangeOf(blocks.back()).end + 1};
    for (Address at = alignUp(root.range.begin, stride);
         at + pointerBytes <= root.range.end; at += stride) {
      Address value = 0;
      std::memcpy(&value, pointerAt(at), pointerBytes);
      if (all.contains(value) &&
          !(root.hasShadow &&
            static_cast<Poison>(*shadowOf(at)) == Poison::Freed))
        mark(value, root.range.begin);
    }
  }

  /// Marks the blocks that the roots lead to, directly or not.
  void follow(const std::vector<Root> &roots) {
    for (const Root &root : roots)
      scan(root);
    while (!pending.empty()) {
      const Chunk *block = pending.back();
      pending.pop_back();
      scan({rangeOf(*block)});
    }
  }

  bool hasGivenUp() const { return unmarked > 0 && scanned > mostBytes; }

  Blocks select(bool marked) const {
    Blocks chosen;
    for (std::size_t i = 0; i < blocks.size(); ++i)
      if (isMarked[i] == marked)
        chosen.push_back(blocks[i]);
    return chosen;
  }

private:
  void mark(Address value, Address holder) {
    const auto block =
        std::ranges::upper_bound(blocks, value, {}, &Chunk::address) - 1;
    const std::size_t index = block - blocks.begin();
    if (value > rangeOf(*block).end || isMarked[index] ||
        block->address == holder)
      return;
    isMarked[index] = true;
    --unmarked;
    pending.push_back(&*block);
  }

  const Blocks &blocks;
  std::size_t stride;
  std::vector<bool> isMarked;
  std::size_t unmarked;
  std::vector<const Chunk *> pending;
  std::uint64_t scanned = 0;
};

Root registersAsRoot() {
  return {{addressOf(&endRegisters), addressOf(&endRegisters.stackPointer)}};
}

/// Pages that follow each other are joined, as a pointer can lie across two.
void joinNeighbours(std::vector<Root> &roots) {
  std::ranges::sort(roots, {},
                    [](const Root &root) { return root.range.begin; });
  std::vector<Root> joined;
  for (const Root &root : roots)
    if (!joined.empty() && joined.back().range.end == root.range.begin &&
        joined.back().hasShadow == root.hasShadow)
      joined.back().range.end = root.range.end;
    else
      joined.push_back(root);
  roots = std::move(joined);
}

std::optional<std::vector<Root>> findRoots(const LinkedCode &code) {
  const Address top = endRegisters.stackPointer;
  const AddressRange deadStack = {guestStack.begin,
                                  guestStack.contains(top) ? top : 0};
  std::vector<Root> roots;
  const bool areKnown = journal.forEachWritten(
      [&](AddressRange page, const PageJournal::Region &region) {
        if (shadowRange.contains(page.begin))
          return;
        if (!page.overlaps(deadStack))
          return roots.push_back({page, region.isGuests});
        if (page.begin < deadStack.begin)
          roots.push_back({{page.begin, deadStack.begin}, true});
        if (page.end > deadStack.end)
          roots.push_back({{deadStack.end, page.end}, true});
      });
  if (top == 0 || !areKnown || !heap.isAllReadable() ||
      mappings->hasHiddenPages)
    return std::nullopt;
  joinNeighbours(roots);
  roots.push_back(registersAsRoot());
  for (const LinkedCode::Global &global : code.globals)
    if (global.isWritable)
      roots.push_back({{global.address, global.address + global.size}});
  for (const Chunk &chunk :
       liveBlocks([](const Chunk &one) { return one.ordinal == 0; }))
    roots.push_back({rangeOf(chunk)});
  for (const GuestMapping *mapping = mappings->first; mapping;
       mapping = mapping->next)
    if (mappedArea.contains(mapping->range.begin) &&
        (mapping->protection & PROT_READ))
      roots.push_back({livePart(*mapping, top)});
  // A program can send itself a pointer through a pipe.
  roots.push_back({usedFileData()});
  return roots;
}

} // namespace

std::optional<Blocks> findLostBlocks(const LinkedCode &code) {
  Blocks made =
      liveBlocks([](const Chunk &chunk) { return chunk.ordinal != 0; });
  if (made.empty())
    return made;
  const auto roots = findRoots(code);
  if (!roots)
    return std::nullopt;
  Blocks lost;
  // The quick search is enough for most executions.
  for (const std::size_t stride : {sizeof(Address), std::size_t{1}}) {
    Marker marker(made, stride);
    marker.follow(*roots);
    lost = marker.select(false);
    if (marker.hasGivenUp())
      return std::nullopt;
    if (lost.empty())
      return lost;
  }
  Marker inner(lost, sizeof(Address));
  for (const Chunk &block : lost)
    inner.scan({rangeOf(block)});
  Blocks ordered;
  for (const bool isIndirect : {false, true}) {
    Blocks part = inner.select(isIndirect);
    std::ranges::sort(part, {}, &Chunk::ordinal);
    ordered.insert(ordered.end(), part.begin(), part.end());
  }
  return ordered;
}

bool isHeldByCaller(const Chunk &block, const Blocks &others) {
  std::vector<std::uint32_t> ordinals = {block.ordinal};
  for (const Chunk &other : others)
    ordinals.push_back(other.ordinal);
  std::ranges::sort(ordinals);
  const Blocks present = liveBlocks([&](const Chunk &chunk) {
    return std::ranges::binary_search(ordinals, chunk.ordinal);
  });
  if (!guestStack.contains(endRegisters.stackPointer) || !heap.isAllReadable())
    return true;
  Marker marker(present, 1);
  marker.follow(
      {registersAsRoot(), {{endRegisters.stackPointer, guestStack.end}}});
  return marker.hasGivenUp() ||
         std::ranges::count(marker.select(true), block.ordinal,
                            &Chunk::ordinal) > 0;
}

std::vector<Address> findFreedHolders(const Chunk &block) {
  std::vector<Address> holders;
  const auto consider = [&](Address start, std::uint64_t size) {
    if (memmem(pointerAt(start), size, &block.address, sizeof(Address)))
      holders.push_back(start);
  };
  heap.forEachCapturedFree(
      [&](const HeapBlock &freed) { consider(freed.address, freed.size); });
  // A large block loses its content when it is freed.
  const auto [small, large] = heap.chunks();
  for (const Chunk &chunk : small)
    if (chunk.isFreed)
      consider(chunk.address, chunk.size);
  std::ranges::reverse(holders);
  return holders;
}

} // namespace invivo::sandbox
