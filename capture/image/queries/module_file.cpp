#include "capture/image/queries/module_file.h"

#include <elf.h>
#include <sys/mman.h>

#include <cstring>

namespace invivo {
namespace {

std::vector<const Mapping *> codeOf(const Snapshot &snapshot,
                                    const LoadedModule &module) {
  std::vector<const Mapping *> code;
  for (const Mapping &mapping : snapshot.mappings)
    if (mapping.range.overlaps(module.range) &&
        (mapping.protection & PROT_EXEC))
      code.push_back(&mapping);
  return code;
}

/// Up to its terminator.
std::string readUnwindTable(const Image &image, const Snapshot &snapshot,
                            Address start) {
  const Mapping *mapping = snapshot.mappingAt(start);
  std::string table =
      mapping ? image.read(snapshot, {start, mapping->range.end}) : "";
  std::size_t end = 0;
  for (std::uint32_t length = 1;
       length != 0 && end + sizeof length <= table.size();
       end += sizeof length + length)
    std::memcpy(&length, &table[end], sizeof length);
  return table.substr(0, end);
}

template <class Record> std::string_view bytesOf(const Record &record) {
  return {reinterpret_cast<const char *>(&record), sizeof record};
}

} // namespace

bool isStillOnDisk(const Image &image, const Snapshot &snapshot,
                   const LoadedModule &module) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(module.path, ignored))
    return false;
  const auto file = readFile(module.path, 4096 * megabyte);
  const std::vector<const Mapping *> code = codeOf(snapshot, module);
  return file && !code.empty() &&
         std::ranges::all_of(code, [&](const Mapping *mapping) {
           return mapping->fileOffset < file->size() &&
                  image.read(snapshot, mapping->range)
                      .starts_with(std::string_view(*file).substr(
                          mapping->fileOffset, mapping->range.size()));
         });
}

std::string makeSymbolFile(const Image &image, const Snapshot &snapshot,
                           const LoadedModule &module) {
  enum Section : std::uint8_t { Text = 1, Unwind, Symbols, Names, Count };
  const SymbolTable &table = image.symbolTables[module.symbols];
  const std::vector<const Mapping *> code = codeOf(snapshot, module);
  std::string names(1, '\0');
  const auto addName = [&](const std::string &name) {
    const auto at = static_cast<Elf64_Word>(names.size());
    names.append(name).push_back('\0');
    return at;
  };
  std::string symbols(sizeof(Elf64_Sym), '\0');
  for (const ElfSymbol &symbol : table.symbols)
    if (symbol.isFunction)
      symbols += bytesOf(Elf64_Sym{addName(symbol.name),
                                   ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, Text,
                                   module.base + symbol.offset, symbol.size});

  std::array<Elf64_Shdr, Count> sections{};
  sections[Text] = {addName(".text"), SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR};
  if (!code.empty()) {
    sections[Text].sh_addr = code.front()->range.begin;
    sections[Text].sh_size = code.back()->range.end - code.front()->range.begin;
  }
  sections[Unwind] = {addName(".eh_frame"), SHT_PROGBITS, SHF_ALLOC,
                      module.base + table.unwindOffset};
  sections[Symbols] = {.sh_name = addName(".symtab"),
                       .sh_type = SHT_SYMTAB,
                       .sh_link = Names,
                       .sh_info = 1,
                       .sh_entsize = sizeof(Elf64_Sym)};
  sections[Names] = {addName(".strtab"), SHT_STRTAB};

  std::string body;
  const auto addContent = [&](Section section, const std::string &content) {
    sections[section].sh_offset = sizeof(Elf64_Ehdr) + body.size();
    sections[section].sh_size = content.size();
    body += content;
    body.resize(alignUp(body.size(), 8));
  };
  addContent(Unwind,
             table.unwindOffset == 0
                 ? ""
                 : readUnwindTable(image, snapshot, sections[Unwind].sh_addr));
  addContent(Symbols, symbols);
  addContent(Names, names);
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,
                                      ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                          .e_type = ET_EXEC,
                          .e_machine = EM_X86_64,
                          .e_version = EV_CURRENT,
                          .e_shoff = sizeof(Elf64_Ehdr) + body.size(),
                          .e_ehsize = sizeof(Elf64_Ehdr),
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = Count,
                          .e_shstrndx = Names};
  return std::string(bytesOf(header)).append(body).append(bytesOf(sections));
}

} // namespace invivo
