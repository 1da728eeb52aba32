// Runs before clang's code generation. Changing options here, after the driver
// has read them, spares the wrapper from understanding the command line.
#include "capture/pass/frontend.h"

#include "capture/objects/file_table.h"
#include "capture/pass/source_reader.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace invivo {
namespace {

using namespace clang;

/// Completes the notes, and passes them on.
class NoteTaker : public ASTConsumer {
public:
  NoteTaker(FrontendNotes notes, CompilerInstance &compiler)
      : notes(std::move(notes)), compiler(compiler) {}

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
    const auto namesOf = [&](const Decl *declaration) {
      std::vector<std::string> all = isa<CXXMethodDecl>(declaration)
                                         ? names.getAllManglings(declaration)
                                         : std::vector<std::string>();
      all.push_back(names.getName(declaration));
      return all;
    };
    for (const auto &[declaration, mask] : found)
      for (const std::string &name : namesOf(declaration)) {
        if (mask & SanitizerKind::Address)
          notes.unsanitized.insert(name);
        if (mask &
            (SanitizerKind::SignedIntegerOverflow |
             SanitizerKind::ShiftExponent | SanitizerKind::FloatCastOverflow |
             SanitizerKind::ArrayBounds))
          notes.exempt[meantUndefinedAttribute].insert(name);
        if (mask & SanitizerKind::Memory)
          notes.exempt[meantUnsetAttribute].insert(name);
      }
    for (const FunctionDecl *function : definitions)
      if (function->isUsed() || !function->isInlined())
        for (const std::string &name : namesOf(function))
          notes.source.declarations[name] =
              readDeclaration(compiler, *function);
    notes.source.inclusions = readInclusions(compiler);
    notes.source.options = readOptions(compiler);
    appendNotes(notes, compiler.getCodeGenOpts().RecordCommandLine);
  }

private:
  void visit(const Decl &declaration) {
    if (declaration.isTemplated())
      return;
    const auto *variable = dyn_cast<VarDecl>(&declaration);
    if (isa<FunctionDecl>(declaration) ||
        (variable && variable->isFileVarDecl()))
      for (const auto *attribute : declaration.specific_attrs<NoSanitizeAttr>())
        found.emplace_back(&declaration, attribute->getMask());
    if (const auto *function = dyn_cast<FunctionDecl>(&declaration);
        function && function->doesThisDeclarationHaveABody() &&
        !function->isImplicit() &&
        !compiler.getSourceManager().isInSystemHeader(function->getLocation()))
      definitions.push_back(function);
    if (const auto *scope = dyn_cast<DeclContext>(&declaration))
      for (const Decl *inner : scope->noload_decls())
        visit(*inner);
  }

  FrontendNotes notes;
  CompilerInstance &compiler;
  std::vector<std::pair<const Decl *, SanitizerMask>> found;
  std::vector<const FunctionDecl *> definitions;
};

/// Code finds AddressSanitizer by GCC's macro or by Clang's __has_feature. A
/// build that defines the one gets the other too. The option is only on while a
/// condition is read, or Clang would add the real sanitizer.
class SanitizerFeature : public PPCallbacks {
public:
  SanitizerFeature(Preprocessor &preprocessor, LangOptions &language)
      : preprocessor(preprocessor), language(language) {}

  void MacroExpands(const Token &name, const MacroDefinition & /*definition*/,
                    SourceRange /*range*/,
                    const MacroArgs * /*arguments*/) override {
    if (preprocessor.isParsingIfOrElifDirective() &&
        name.getIdentifierInfo()->isStr("__has_feature"))
      language.Sanitize.set(SanitizerKind::Address, true);
  }
  void If(SourceLocation /*at*/, SourceRange /*condition*/,
          ConditionValueKind /*value*/) override {
    language.Sanitize.set(SanitizerKind::Address, false);
  }
  void Elif(SourceLocation at, SourceRange condition, ConditionValueKind value,
            SourceLocation /*opening*/) override {
    If(at, condition, value);
  }

private:
  Preprocessor &preprocessor;
  LangOptions &language;
};

bool claimsSanitizer(CompilerInstance &compiler) {
  bool isDefined = false;
  for (const auto &[text, isRemoved] : compiler.getPreprocessorOpts().Macros)
    if (StringRef(text).split('=').first == "__SANITIZE_ADDRESS__")
      isDefined = !isRemoved;
  return isDefined && compiler.hasPreprocessor() &&
         !compiler.getLangOpts().Sanitize.has(SanitizerKind::Address);
}

void requestAllDebugInfo(CodeGenOptions &options, FrontendNotes &notes) {
  using llvm::codegenoptions::DebugInfoKind;
  const bool needsLines =
      options.getDebugInfo() != DebugInfoKind::NoDebugInfo ||
      !options.CoverageNotesFile.empty() || !options.CoverageDataFile.empty();
  if (!options.hasReducedDebugInfo())
    notes.requested = needsLines ? FrontendNotes::DebugInfo::Lines
                                 : FrontendNotes::DebugInfo::None;
  // Only from this version on are the source files' checksums recorded.
  if (!needsLines && options.DwarfVersion == 0)
    options.DwarfVersion = 5;
  // With less, a class is only described in the file that constructs it.
  options.setDebugInfo(
      std::max(options.getDebugInfo(), DebugInfoKind::FullDebugInfo));
}

void adjustOptions(CompilerInstance &compiler, FrontendNotes &notes) {
  CodeGenOptions &options = compiler.getCodeGenOpts();
  requestAllDebugInfo(options, notes);
  // These would leave types to be described by a precompiled header alone.
  options.DebugTypeExtRefs = false;
  compiler.getLangOpts().ModulesDebugInfo = false;
  notes.isAssembly =
      !options.PrepareForLTO &&
      (options.DisableIntegratedAS ||
       compiler.getFrontendOpts().ProgramAction == frontend::EmitAssembly);
  // Marks where variables live even at -O0, where native code ignores it.
  options.SanitizeAddressUseAfterScope = true;
  // So that the linker can drop row groups one by one.
  options.DataSections = true;
}

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 StringRef /*file*/) override {
    FrontendNotes notes;
    const llvm::Triple target(compiler.getTargetOpts().Triple);
    if (target.getArch() == llvm::Triple::x86_64)
      adjustOptions(compiler, notes);
    if (claimsSanitizer(compiler))
      compiler.getPreprocessor().addPPCallbacks(
          std::make_unique<SanitizerFeature>(compiler.getPreprocessor(),
                                             compiler.getLangOpts()));
    return std::make_unique<NoteTaker>(notes, compiler);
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
