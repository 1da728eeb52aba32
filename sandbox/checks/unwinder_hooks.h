// Answers the two questions by which any unwinder finds the table for an
// address, for code that the guest's loader does not know.
#pragma once

#include "sandbox/guest/hooks.h"

#include <elf.h>

#include <array>

namespace invivo::sandbox {

/// Code, and the .eh_frame_hdr for it, as a loader would describe them.
/// Unwinders keep pointers to these.
struct UnwindableCode {
  UnwindableCode(AddressRange code, AddressRange index)
      : code{.p_type = PT_LOAD,
             .p_flags = PF_R | PF_X,
             .p_vaddr = code.begin,
             .p_memsz = code.size()},
        index{.p_type = PT_GNU_EH_FRAME,
              .p_flags = PF_R,
              .p_vaddr = index.begin,
              .p_memsz = index.size()} {}

  Elf64_Phdr code;
  Elf64_Phdr index;
};

/// The first that holds an address counts.
inline constinit std::span<const UnwindableCode> unwindableCode;

/// For `_dl_find_object` and `dl_iterate_phdr`, in all of the guest's modules.
std::span<const Hook> unwinderHooks();

} // namespace invivo::sandbox
