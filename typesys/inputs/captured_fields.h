// What a call has in the place of each field.
#pragma once

#include "typesys/inputs/layout.h"
#include "typesys/types/captured_call.h"

namespace invivo {

/// Where the host has a block; nothing if its pointer cannot be read.
std::optional<Address> capturedStart(const Field &field,
                                     const CapturedCall &call);

/// The count of elements that a block's ties or terminator give.
std::optional<Wide> capturedLength(const Field &field,
                                   const CapturedCall &call);

/// The field's bytes in the input that stands for the call. `length` is for a
/// block that has no capturedLength. Nothing where the call contradicts it.
std::optional<std::string> capturedBytes(const Field &field,
                                         const CapturedCall &call, Wide length);

/// Of each field.
std::optional<std::vector<std::string>> capturedBytes(const Layout &layout,
                                                      const CapturedCall &call);

/// The bytes after a block's elements that hold its terminator.
std::uint64_t terminatorSize(const Field &field);

} // namespace invivo
