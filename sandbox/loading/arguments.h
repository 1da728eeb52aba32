// Puts a fuzzed value where the call will find it, after the restore.
#pragma once

#include "capture/image/machine_state.h"
#include "typesys/inputs/layout.h"

#include <optional>

namespace invivo::sandbox {

/// `standardInput` is the guest's FILE for it, and `value` outlives the
/// execution. Returns the field's new block, 0 if it needs none, or nothing if
/// there is no room.
std::optional<Address> setArgument(const Field &field, const FieldValue &value,
                                   Registers &registers, Address standardInput);

/// Sets one number, whether a field has it or not.
void setNumber(const Place &place, std::uint64_t raw, Registers &registers);

} // namespace invivo::sandbox
