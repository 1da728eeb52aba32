#pragma once

#include <clang/AST/Attr.h>
#include <clang/Sema/ParsedAttr.h>
#include <llvm/Config/llvm-config.h>

namespace invivo {

inline llvm::StringRef nameOf(const clang::IdentifierLoc &argument) {
#if LLVM_VERSION_MAJOR < 21
  return argument.Ident->getName();
#else
  return argument.getIdentifierInfo()->getName();
#endif
}

/// The member that `counted_by` names, or null.
inline const clang::ValueDecl *counterOf(const clang::FieldDecl &member) {
#if LLVM_VERSION_MAJOR < 19
  if (const auto *counted = member.getAttr<clang::CountedByAttr>())
    for (const clang::FieldDecl *other : member.getParent()->fields())
      if (other->getIdentifier() == counted->getCountedByField())
        return other;
#else
  if (const auto *counted =
          member.getType()->getAs<clang::CountAttributedType>())
    if (const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(
            counted->getCountExpr()->IgnoreParenImpCasts()))
      return name->getDecl();
#endif
  return nullptr;
}

} // namespace invivo
