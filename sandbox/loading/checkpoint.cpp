#include "sandbox/loading/checkpoint.h"

#include "sandbox/guest/switch.h"
#include "sandbox/kernel/files/mappings.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/page_journal.h"
#include "sandbox/memory/shadow.h"

#include <sys/mman.h>

#include <cstring>

namespace invivo::sandbox {
namespace {

constexpr std::uint64_t largestCheckpoint = 256 * megabyte;

void putBack(const auto &piece) {
  piece.bytes.copy(pointerAt<char>(piece.address), piece.bytes.size());
}

} // namespace

void Checkpoint::save(Pieces &pieces, AddressRange range) {
  size += range.size();
  if (range.size() > 0 && size <= largestCheckpoint)
    pieces.push_back(
        {range.begin, {pointerAt<char>(range.begin), range.size()}});
}

void Checkpoint::saveShadow(AddressRange range) {
  save(blocks,
       {addressOf(shadowOf(range.begin)), addressOf(shadowOf(range.end))});
}

void Checkpoint::saveBlocks() {
  // One copy across a red zone is quicker than two.
  constexpr std::uint64_t widestGap = 512;
  const auto [small, large] = heap.chunks();
  AddressRange run;
  for (const Heap::Chunk &chunk : small) {
    if (chunk.isFreed)
      continue;
    if (chunk.address > run.end + widestGap)
      save(blocks, std::exchange(run, {chunk.address, 0}));
    run.end = chunk.address + chunk.capacity;
  }
  save(blocks, run);
  if (!small.empty())
    saveShadow({smallBlockArea.begin, heapProgress.small.top});
  for (const Heap::Chunk &chunk : large)
    if (!chunk.isFreed)
      save(blocks, {chunk.address, chunk.address + chunk.size});
}

bool Checkpoint::saveMappings(const Checkpoint *earlier) {
  Mapped own;
  for (const GuestMapping *one = mappings->first; one; one = one->next) {
    if (!mappedArea.contains(one->range.begin))
      continue;
    own.ranges.push_back({one->range.begin, backedPart(*one).end,
                          static_cast<Address>(one->protection)});
    const AddressRange live = livePart(*one, call.registers.rsp);
    if (one->protection & PROT_READ)
      save(one->protection & PROT_WRITE ? writableMapped : own.constant, live);
    if (one->isStack && (one->protection & PROT_READ))
      saveShadow(live);
  }
  if (size > largestCheckpoint)
    return false;
  if (earlier && earlier->mappedEnd == mappedEnd && *earlier->mapped == own) {
    mapped = earlier->mapped;
    for (const Piece &piece : own.constant)
      size -= piece.bytes.size();
  } else {
    mapped = std::make_shared<const Mapped>(std::move(own));
  }
  return true;
}

std::unique_ptr<Checkpoint> Checkpoint::take(const LinkedCode &code,
                                             const Checkpoint *earlier) {
  if (currentThread().hasEnded || !heap.isAllReadable() ||
      mappings->hasHiddenPages || mappings->guards || execution.hasPoisonedAfar)
    return nullptr;
  currentThread().isInCall = false;
  auto made = std::make_unique<Checkpoint>();
  Checkpoint &own = *made;
  own.call = lastCall;
  // It may then do without a trap.
  if (own.call.instruction == addressOf(&invivoTrappingCall))
    own.call.instruction = addressOf(&invivoSystemCall);
  own.needsUsualOrder = threads->choices > 0;
  own.heapProgress = heap.progress();
  own.mappedEnd = endOfMappings();
  own.fileDataSize = usedFileData().size();
  own.refused.assign(execution.refusedCalls().begin(),
                     execution.refusedCalls().end());
  own.undefined = execution.undefined;
  const bool areKnown = journal.forEachWritten(
      [&](AddressRange page, const PageJournal::Region &region) {
        if (std::memcmp(pointerAt(page.begin),
                        region.baseline + (page.begin - region.range.begin),
                        pageSize) != 0)
          own.save(own.pages, page);
      });
  heap.forEachRecord([&](AddressRange range) { own.save(own.records, range); });
  own.save(own.records, usedFileData());
  for (const LinkedCode::Global &global : code.globals)
    if (global.isWritable)
      own.save(own.records, {global.address, global.address + global.size});
  own.saveBlocks();
  return areKnown && own.saveMappings(earlier) ? std::move(made) : nullptr;
}

bool Checkpoint::apply() const {
  for (const Piece &page : pages) {
    journal.makeWritable(page.address);
    putBack(page);
  }
  resetFileData(fileDataSize);
  for (const Piece &piece : records)
    putBack(piece);
  if (!heap.resume(heapProgress))
    return false;
  for (const Piece &piece : blocks)
    putBack(piece);
  const bool haveStayed = restoreMappings(mappedEnd);
  for (const Piece &piece : writableMapped)
    putBack(piece);
  if (haveStayed)
    return true;
  for (const Piece &piece : mapped->constant)
    putBack(piece);
  protectRestored();
  return true;
}

void Checkpoint::resume() const {
  beginExecution();
  continuation.stepsLeft -= static_cast<std::int64_t>(call.steps);
  std::ranges::copy(refused, execution.refused.begin());
  execution.refusedCount = refused.size();
  execution.undefined = undefined;
  // As invivoResume has it: the red zone, and the return address of its call.
  constexpr std::uint64_t skipped = 136;
  Registers registers = call.registers;
  registers.rsp -= skipped;
  invivoResumeAddress = call.instruction;
  continueExecution(registers, addressOf(&invivoResume));
}

} // namespace invivo::sandbox
