#include "jit/linker/debug_objects.h"

#include <llvm/ExecutionEngine/Orc/Shared/WrapperFunctionUtils.h>
#include <llvm/ExecutionEngine/Orc/TargetProcess/JITLoaderGDB.h>
#include <llvm/Object/ELF.h>

#include <deque>

namespace invivo {
namespace {

using namespace llvm;
using Elf = object::ELF64LE;

/// The debugger relocates the debug info itself, from these addresses.
void placeObject(std::string &bytes,
                 const std::map<std::string, Address, std::less<>> &placed) {
  const auto file = cantFail(object::ELF64LEFile::create(bytes));
  const auto addressOf = [&](std::string_view name) {
    const auto found = placed.find(name);
    return found == placed.end() ? 0 : found->second;
  };
  for (const Elf::Shdr &section : cantFail(file.sections())) {
    if (section.sh_flags & ELF::SHF_ALLOC)
      const_cast<Elf::Shdr &>(section).sh_addr =
          addressOf(cantFail(file.getSectionName(section)));
    if (section.sh_type != ELF::SHT_SYMTAB)
      continue;
    const StringRef names = cantFail(file.getStringTableForSymtab(section));
    for (const Elf::Sym &symbol : cantFail(file.symbols(&section)))
      if (symbol.isUndefined() && symbol.st_name != 0) {
        auto &import = const_cast<Elf::Sym &>(symbol);
        import.st_value = addressOf(cantFail(symbol.getName(names)));
        import.st_shndx = ELF::SHN_ABS;
      }
  }
}

} // namespace

void showToDebugger(const std::vector<CompiledFile> &files,
                    const LinkedFiles &linked) {
  using namespace orc::shared;
  static std::deque<std::string> objects;
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::string &object = objects.emplace_back(files[i].object);
    placeObject(object, linked.placed[i]);
    const orc::ExecutorAddrRange range(
        orc::ExecutorAddr::fromPtr(object.data()), object.size());
    cantFail(
        cantFail(
            WrapperFunctionCall::Create<SPSArgList<SPSExecutorAddrRange, bool>>(
                orc::ExecutorAddr::fromPtr(
                    &llvm_orc_registerJITLoaderGDBAllocAction),
                range, /*AutoRegisterCode=*/true))
            .runWithSPSRetErrorMerged());
  }
}

} // namespace invivo
