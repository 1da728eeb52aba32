// Runs before clang's code generation. Changing options here, after the driver
// has read them, spares the wrapper from understanding the command line.
#include "capture/pass/frontend.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace invivo {

FrontendNotes &frontendNotes() {
  static FrontendNotes notes;
  return notes;
}

namespace {

using namespace clang;

class UnsanitizedFinder : public ASTConsumer {
public:
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (const Decl *declaration : group)
      visit(*declaration);
    return true;
  }

  void HandleInterestingDecl(DeclGroupRef group) override {
    HandleTopLevelDecl(group);
  }

  void HandleTranslationUnit(ASTContext &context) override {
    if (context.getDiagnostics().hasErrorOccurred())
      return;
    ASTNameGenerator names(context);
    for (const Decl *declaration : found) {
      frontendNotes().unsanitized.insert(names.getName(declaration));
      if (isa<CXXMethodDecl>(declaration))
        for (const std::string &name : names.getAllManglings(declaration))
          frontendNotes().unsanitized.insert(name);
    }
  }

private:
  void visit(const Decl &declaration) {
    if (declaration.isTemplated())
      return;
    const auto *variable = dyn_cast<VarDecl>(&declaration);
    if (isa<FunctionDecl>(declaration) ||
        (variable && variable->isFileVarDecl()))
      for (const auto *attribute : declaration.specific_attrs<NoSanitizeAttr>())
        if (attribute->getMask() & SanitizerKind::Address)
          found.push_back(&declaration);
    if (const auto *scope = dyn_cast<DeclContext>(&declaration))
      for (const Decl *inner : scope->noload_decls())
        visit(*inner);
  }

  std::vector<const Decl *> found;
};

void requestAllDebugInfo(CodeGenOptions &options) {
  using llvm::codegenoptions::DebugInfoKind;
  if (options.hasReducedDebugInfo())
    return;
  const bool needsLines =
      options.getDebugInfo() != DebugInfoKind::NoDebugInfo ||
      !options.CoverageNotesFile.empty() || !options.CoverageDataFile.empty();
  frontendNotes().requested = needsLines ? FrontendNotes::DebugInfo::Lines
                                         : FrontendNotes::DebugInfo::None;
  options.setDebugInfo(DebugInfoKind::DebugInfoConstructor);
}

void adjustOptions(CodeGenOptions &options) {
  requestAllDebugInfo(options);
  // Marks where variables live even at -O0, where native code ignores it.
  options.SanitizeAddressUseAfterScope = true;
  // So that the linker can drop row groups one by one.
  options.DataSections = true;
}

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef /*file*/) override {
    frontendNotes() = {};
    const llvm::Triple target(compiler.getTargetOpts().Triple);
    if (target.getArch() == llvm::Triple::x86_64)
      adjustOptions(compiler.getCodeGenOpts());
    return std::make_unique<UnsanitizedFinder>();
  }

  bool ParseArgs(const CompilerInstance & /*compiler*/,
                 const std::vector<std::string> & /*arguments*/) override {
    return true;
  }

  ActionType getActionType() override { return AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action>
    registration("invivo", "prepares a file for invivo");

} // namespace
} // namespace invivo
