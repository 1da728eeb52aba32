// Finds the RowGroups that the linker has left in a loaded module.
#pragma once

#include "capture/collector/process/process_memory.h"
#include "capture/objects/file_table.h"

namespace invivo {

/// By FileTable::slots, in the order of the rows. A call target's address is in
/// `chosen`.
using RowsByFile = std::map<Address, std::vector<RowAddress>>;

RowsByFile findRows(const ProcessMemory &memory, const Snapshot &snapshot,
                    AddressRange module);

} // namespace invivo
