#include "typesys/bitcode/notes_reader.h"

#include "typesys/support/archive.h"

#include <cereal/types/optional.hpp>
#include <llvm/IR/Module.h>

namespace invivo {

SourceNotes readSourceNotes(const llvm::Module &module) {
  const llvm::NamedMDNode *named = module.getNamedMetadata(sourceNotesName);
  if (!named)
    return {};
  const auto &bytes =
      llvm::cast<llvm::MDString>(*named->getOperand(0)->getOperand(0));
  return fromBytes<SourceNotes>(bytes.getString().str())
      .value_or(SourceNotes());
}

} // namespace invivo
