// Lets both unwinders in the process walk a guest's stack.
//
// An unwinder finds each frame's caller through a table for that frame's code.
// Ours makes the backtraces for reports. The guest has its own, captured with
// the rest of its memory, which carries its exceptions. Each knows only the
// code that its own loader has mapped, so each is told of the rest:
//
//  - Ours gets the tables of the captured modules and of the JIT's code.
//  - The guest's gets those of the JIT's code, of our hooks, and of the frame
//    in switch.S that stands between the point and the host. That last table
//    lets an exception go on to the host's handlers. Ours lacks it, so that a
//    backtrace ends at the point.
//
// The guest's may be libgcc's or LLVM's, of any version, and have no symbols.
// But each asks the loader where the tables are, and unwinder_hooks.cpp
// answers.
#include "sandbox/checks/unwinder_hooks.h"
#include "sandbox/guest/switch.h"
#include "sandbox/sandbox.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <sys/mman.h>

extern "C" void registerFrame(void *table) asm("__register_frame");
// From the linker.
extern "C" const char ownStart[] asm("__executable_start");
extern "C" const char ownEnd[] asm("etext");
extern "C" const char ownIndex[] asm("__GNU_EH_FRAME_HDR");

namespace invivo::sandbox {
namespace {

using namespace llvm::dwarf;

/// An .eh_frame_hdr in the one form that libgcc searches by halves. Its entries
/// follow it.
struct IndexHeader {
  std::uint8_t version = 1;
  std::uint8_t tableForm = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
  std::uint8_t countForm = DW_EH_PE_udata4;
  std::uint8_t entryForm = DW_EH_PE_datarel | DW_EH_PE_sdata4;
  std::int32_t table = 0;
  std::uint32_t count = 0;
};
/// From the header to a function, and to its FDE.
using IndexEntry = std::array<std::int32_t, 2>;

/// An FDE's start, as LLVM writes it for the small code model.
struct FrameRecord {
  std::uint32_t length;
  /// 0 in a CIE.
  std::uint32_t toCommonPart;
  std::int32_t toCode;
  std::uint32_t codeSize;
};

/// Entries have 32 bits, so it goes into the gap below a file's data.
Result<Address> mapNear(Address table, std::uint64_t size) {
  constexpr std::uint64_t reach = 1ULL << 30;
  for (std::uint64_t back = size + megabyte; back < reach; back *= 2)
    if (const Address at = alignDown(table - back, pageSize);
        mmap(pointerAt(at), size, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
             0) != MAP_FAILED)
      return at;
  return fail("there is no room for an unwind table; remove any limit set by "
              "ulimit -v");
}

/// For the .eh_frame of one file.
Result<UnwindableCode> makeIndex(Address table) {
  std::map<Address, Address> records;
  Address end = 0;
  for (Address at = table; *pointerAt<std::uint32_t>(at) != 0;) {
    const FrameRecord &record = *pointerAt<FrameRecord>(at);
    if (record.toCommonPart != 0) {
      const Address start = addressOf(&record.toCode) + record.toCode;
      records[start] = at;
      end = std::max(end, start + record.codeSize);
    }
    at += sizeof record.length + record.length;
  }
  const std::uint64_t size =
      sizeof(IndexHeader) + records.size() * sizeof(IndexEntry);
  const Address index = INVIVO_TRY(mapNear(table, size));
  const auto offsetOf = [&](Address address) {
    return static_cast<std::int32_t>(address - index);
  };
  *pointerAt<IndexHeader>(index) = {
      .table = offsetOf(table - offsetof(IndexHeader, table)),
      .count = static_cast<std::uint32_t>(records.size())};
  auto *entry = pointerAt<IndexEntry>(index + sizeof(IndexHeader));
  for (const auto &[start, record] : records)
    *entry++ = {offsetOf(start), offsetOf(record)};
  return UnwindableCode({records.empty() ? 0 : records.begin()->first, end},
                        {index, index + size});
}

AddressRange rangeOfIndex(const void *index) {
  const auto &header = *static_cast<const IndexHeader *>(index);
  return {addressOf(index),
          addressOf(&header + 1) + header.count * sizeof(IndexEntry)};
}

} // namespace

/// Checked code can be led there by dl_iterate_phdr, so it needs shadow.
AddressRange Sandbox::ownCodeAndTables() {
  return {addressOf(ownStart), rangeOfIndex(ownIndex).end};
}

Result<> Sandbox::registerUnwindTables() {
  for (const LoadedModule &module : snapshot.modules)
    if (const auto offset = image.symbolTables[module.symbols].unwindOffset)
      registerFrame(pointerAt(module.base + offset));
  // The guest's exceptions can pass through our hooks.
  std::vector<UnwindableCode> unwindable = {
      {{addressOf(invivoCallGuest), addressOf(invivoLeaveAtReturn)},
       rangeOfIndex(invivoEscapeUnwindIndex)},
      {{addressOf(ownStart), addressOf(ownEnd)}, rangeOfIndex(ownIndex)}};
  for (const Address table : code.unwindTables) {
    registerFrame(pointerAt(table));
    unwindable.push_back(INVIVO_TRY(makeIndex(table)));
  }
  // Checked code may be shown these too, and only the JIT's range has shadow.
  auto *shown = pointerAt<UnwindableCode>(
      INVIVO_TRY(mapNear(code.range.end, std::span(unwindable).size_bytes())));
  unwindableCode = {shown, std::ranges::copy(unwindable, shown).out};
  return {};
}

} // namespace invivo::sandbox
