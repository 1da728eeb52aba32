#include "sandbox/loading/imports.h"

#include <elf.h>

namespace invivo::sandbox {
namespace {

std::map<Elf64_Sxword, std::uint64_t>
readDynamicSection(const LoadedModule &module) {
  const auto &header = *pointerAt<Elf64_Ehdr>(module.range.begin);
  std::map<Elf64_Sxword, std::uint64_t> entries;
  for (const Elf64_Phdr &segment :
       std::span(pointerAt<Elf64_Phdr>(module.range.begin + header.e_phoff),
                 header.e_phnum))
    if (segment.p_type == PT_DYNAMIC)
      for (const auto *entry =
               pointerAt<Elf64_Dyn>(module.base + segment.p_vaddr);
           entry->d_tag != DT_NULL; ++entry)
        entries[entry->d_tag] = entry->d_un.d_val;
  return entries;
}

} // namespace

void redirectImports(const LoadedModule &module, std::span<const Hook> hooks,
                     Imports which) {
  auto entries = readDynamicSection(module);
  // The loader has added the base, unless the section is read-only.
  const auto placeOf = [&](Elf64_Sxword tag) {
    return entries[tag] + (entries[tag] < module.base ? module.base : 0);
  };
  const auto *symbols = pointerAt<Elf64_Sym>(placeOf(DT_SYMTAB));
  const char *names = pointerAt<char>(placeOf(DT_STRTAB));
  for (const auto &[table, size] :
       {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}})
    for (const Elf64_Rela &relocation :
         std::span(pointerAt<Elf64_Rela>(placeOf(table)),
                   entries[size] / sizeof(Elf64_Rela))) {
      if (const auto type = ELF64_R_TYPE(relocation.r_info);
          type != R_X86_64_JUMP_SLOT &&
          (type != R_X86_64_GLOB_DAT || which == Imports::OnlyCalled))
        continue;
      const std::string_view name =
          names + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
      // A weak import of what the loader lacks stays null.
      for (const Hook &hook : hooks)
        if (name == hook.name && *hook.original != 0)
          *pointerAt<Address>(module.base + relocation.r_offset) =
              hook.function;
    }
}

} // namespace invivo::sandbox
