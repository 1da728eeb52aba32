// Which of its own blocks an execution has lost, from the memory that it left.
//
// A pointer to a new block can only be in memory that the execution wrote, so
// the cost does not depend on the size of the snapshot. Whatever could be a
// pointer counts as one: at any alignment, into a block or to its end, and with
// any tag in its top 16 bits.
#pragma once

#include "jit/code/linked_code.h"
#include "sandbox/memory/heap.h"

namespace invivo::sandbox {

using Blocks = std::vector<Heap::Chunk>;

/// Those that no other lost block points to come first. Nothing where it
/// cannot be told. The execution ran with no fake stack, which is not searched.
std::optional<Blocks> findLostBlocks(const LinkedCode &code);

/// Whether the registers or the live stack lead to `block`, through nothing but
/// `others`.
bool isHeldByCaller(const Heap::Chunk &block, const Blocks &others);

/// The freed blocks that point to it, the newest first.
std::vector<Address> findFreedHolders(const Heap::Chunk &block);

} // namespace invivo::sandbox
