#include "capture/pass/frontend.h"

#include "typesys/support/archive.h"

#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

namespace invivo {
namespace {

constexpr llvm::StringLiteral notesMark = " invivo-notes=";

} // namespace

INVIVO_FIELDS(FrontendNotes, v.requested, v.isAssembly, v.unsanitized, v.exempt,
              v.source)

void appendNotes(const FrontendNotes &notes, std::string &commandLine) {
  commandLine += notesMark.str() + llvm::toHex(toBytes(notes));
}

FrontendNotes takeNotes(llvm::Module &module) {
  using namespace llvm;
  NamedMDNode *lines = module.getNamedMetadata("llvm.commandline");
  if (!lines || lines->getNumOperands() != 1)
    return {};
  const auto [asked, notes] =
      cast<MDString>(lines->getOperand(0)->getOperand(0))
          ->getString()
          .rsplit(notesMark);
  LLVMContext &context = module.getContext();
  if (asked.empty())
    lines->eraseFromParent();
  else
    lines->setOperand(0, MDNode::get(context, MDString::get(context, asked)));
  return fromBytes<FrontendNotes>(fromHex(notes)).value_or(FrontendNotes());
}

} // namespace invivo
