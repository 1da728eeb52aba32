#include "capture/collector/process/row_finder.h"

#include "capture/runtime/protocol.h"

#include <sys/mman.h>

namespace invivo {
namespace {

void addGroup(const ProcessMemory &memory, Address start, AddressRange module,
              RowsByFile &files) {
  const auto group = memory.read<RowGroup>(start);
  std::vector<RowAddress> &rows = files[start + group.slotsDistance];
  const std::uint64_t size = group.rowCount * sizeof(RowAddress);
  // The mark can also be an operand, or the program's own data.
  if (size > module.end - start)
    return;
  const std::string bytes = memory.read(start + sizeof group, size);
  for (std::size_t at = 0; at < size; at += sizeof(RowAddress)) {
    RowAddress &row = rows.emplace_back();
    std::memcpy(&row, &bytes[at], sizeof row);
    if (row.callDistance != 0)
      row.chosen = start + row.callDistance;
  }
}

} // namespace

RowsByFile findRows(const ProcessMemory &memory, const Snapshot &snapshot,
                    AddressRange module) {
  RowsByFile files;
  for (const Mapping &mapping : snapshot.mappings) {
    // Zero-filled data has no path.
    if (!mapping.range.overlaps(module) || mapping.path.empty() ||
        !(mapping.protection & PROT_READ))
      continue;
    const std::string bytes =
        memory.read(mapping.range.begin, mapping.range.size());
    for (std::size_t at = 0; at + sizeof rowGroupMark <= bytes.size();
         at += alignof(RowGroup))
      if (protocol::wordAt(bytes, at) == rowGroupMark)
        addGroup(memory, mapping.range.begin + at, module, files);
  }
  for (auto &[slots, rows] : files)
    std::ranges::sort(rows, {}, &RowAddress::row);
  return files;
}

} // namespace invivo
