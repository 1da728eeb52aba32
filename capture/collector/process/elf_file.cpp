#include "capture/collector/process/elf_file.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace invivo {
namespace {

using namespace llvm;
using Object = object::ELF64LEObjectFile;

/// A damaged part of a file only costs the names that it held.
template <class T> T orDefault(Expected<T> value) {
  return expectedToOptional(std::move(value)).value_or(T());
}

void addSymbol(const object::ELFSymbolRef &symbol, bool isExported,
               ElfFile &file) {
  const std::string name = orDefault(symbol.getName()).str();
  const std::uint32_t flags = orDefault(symbol.getFlags());
  if (flags & object::SymbolRef::SF_Undefined) {
    file.imports.push_back(name);
    return;
  }
  const std::uint8_t type = symbol.getELFType();
  const bool isIndirect = type == ELF::STT_GNU_IFUNC;
  const bool isFunction = isIndirect || type == ELF::STT_FUNC;
  if (name.empty() || (flags & object::SymbolRef::SF_Absolute) ||
      (!isFunction && type != ELF::STT_OBJECT && type != ELF::STT_NOTYPE))
    return;
  file.table.symbols.push_back({name, orDefault(symbol.getValue()),
                                symbol.getSize(), isFunction, isExported,
                                isIndirect});
}

void addSymbols(const Object &object, ElfFile &file) {
  const auto versions = orDefault(object.readDynsymVersions());
  std::size_t index = 0;
  for (const object::ELFSymbolRef &symbol :
       object.getDynamicSymbolIterators()) {
    const bool isDefaultVersion = index >= versions.size() ||
                                  versions[index].Name.empty() ||
                                  versions[index].IsVerDef;
    addSymbol(symbol, isDefaultVersion, file);
    ++index;
  }
  for (const object::ELFSymbolRef &symbol : object.symbols())
    addSymbol(symbol, false, file);
}

} // namespace

bool mayHaveCoroutines(const ElfFile &file) {
  return is_contained(file.imports, "makecontext") ||
         any_of(file.table.symbols, [](const ElfSymbol &symbol) {
           return symbol.name.ends_with(".resume");
         });
}

std::optional<ElfFile> parseElf(std::string_view bytes) {
  const auto object = expectedToOptional(
      object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "")));
  const auto *elf = object ? dyn_cast<Object>(object->get()) : nullptr;
  if (!elf)
    return std::nullopt;
  ElfFile file{.extent = {~Address{0}, 0}};
  for (const auto &segment : orDefault(elf->getELFFile().program_headers())) {
    file.hasInterpreter |= segment.p_type == ELF::PT_INTERP;
    if (segment.p_type == ELF::PT_LOAD)
      file.extent = {std::min<Address>(file.extent.begin, segment.p_vaddr),
                     std::max<Address>(file.extent.end,
                                       segment.p_vaddr + segment.p_memsz)};
  }
  for (const object::SectionRef &section : elf->sections())
    if (orDefault(section.getName()) == ".eh_frame" &&
        orDefault(section.getContents()).ends_with(StringRef("\0\0\0\0", 4)))
      file.table.unwindOffset = section.getAddress();
  addSymbols(*elf, file);
  return file;
}

std::optional<ElfFile> readElf(const std::string &path) {
  const auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  return buffer ? parseElf((*buffer)->getBuffer()) : std::nullopt;
}

struct NativeSymbolizer::LineTables {
  object::OwningBinary<object::ObjectFile> file;
  std::unique_ptr<DWARFContext> dwarf;
};

NativeSymbolizer::NativeSymbolizer() {
  symbolize::LLVMSymbolizer::Options options;
  options.Demangle = false;
  symbolizer = std::make_unique<symbolize::LLVMSymbolizer>(options);
}

NativeSymbolizer::~NativeSymbolizer() = default;

std::vector<StackFrame> NativeSymbolizer::symbolize(const LoadedModule &module,
                                                    Address address) {
  const StackFrame bare{.address = address,
                        .module = module.path,
                        .moduleOffset = address - module.base};
  const DIInliningInfo info = orDefault(symbolizer->symbolizeInlinedCode(
      module.path,
      {bare.moduleOffset, object::SectionedAddress::UndefSection}));
  std::vector<StackFrame> frames(std::max(info.getNumberOfFrames(), 1U), bare);
  for (unsigned i = 0; i < info.getNumberOfFrames(); ++i) {
    const DILineInfo &line = info.getFrame(i);
    if (line.FunctionName != DILineInfo::BadString)
      frames[i].function = line.FunctionName;
    if (line.Line == 0)
      continue;
    frames[i].file = std::filesystem::path(line.FileName).lexically_normal();
    frames[i].line = line.Line;
    frames[i].column = line.Column;
  }
  return frames;
}

void NativeSymbolizer::addLines(const LoadedModule &module,
                                const ElfSymbol &function,
                                Surroundings &surroundings) {
  std::unique_ptr<LineTables> &tables = lineTables[module.path];
  if (!tables) {
    tables = std::make_unique<LineTables>(LineTables{
        orDefault(object::ObjectFile::createObjectFile(module.path))});
    if (const object::ObjectFile *file = tables->file.getBinary())
      tables->dwarf = DWARFContext::create(*file);
  }
  if (!tables->dwarf)
    return;
  std::vector<std::string> &files = surroundings.lineFiles;
  for (const auto &[offset, line] : tables->dwarf->getLineInfoForAddressRange(
           {function.offset}, function.size,
           DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath)) {
    if (line.Line == 0)
      continue;
    const std::string path =
        std::filesystem::path(line.FileName).lexically_normal();
    const std::uint32_t file = std::ranges::find(files, path) - files.begin();
    if (file == files.size())
      files.push_back(path);
    // Of several rows for one address, the last holds.
    if (!surroundings.lines.empty() &&
        surroundings.lines.back().address == module.base + offset)
      surroundings.lines.pop_back();
    surroundings.lines.push_back({module.base + offset, file, line.Line});
  }
  surroundings.lines.push_back({module.base + function.offset + function.size});
}

} // namespace invivo
