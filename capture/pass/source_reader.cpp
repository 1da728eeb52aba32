#include "capture/pass/source_reader.h"
#include "typesys/support/llvm_versions/attributes.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/LangStandard.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/ParsedAttr.h>
#include <llvm/Support/Path.h>

namespace invivo {
namespace {

using namespace clang;

/// Clang does not know GCC's `access(mode, pointer, size)`. It is kept beside
/// the tree, as an attribute in there would show in the code.
struct Access {
  bool isWriteOnly;
  std::uint32_t pointer;
  std::optional<std::uint32_t> length;
};
std::multimap<const Decl *, Access> accesses;

struct AccessAttribute : ParsedAttrInfo {
  AccessAttribute() {
    static constexpr std::array<Spelling, 3> names = {
        {{ParsedAttr::AS_GNU, "access"},
         {ParsedAttr::AS_CXX11, "gnu::access"},
         {ParsedAttr::AS_C23, "gnu::access"}}};
    Spellings = names;
    OptArgs = 3;
  }

  AttrHandling handleDeclAttribute(Sema & /*sema*/, Decl *declaration,
                                   const ParsedAttr &parsed) const override {
    const auto position = [&](unsigned index) -> std::optional<std::uint32_t> {
      const auto *number =
          index < parsed.getNumArgs() && parsed.isArgExpr(index)
              ? dyn_cast_or_null<IntegerLiteral>(parsed.getArgAsExpr(index))
              : nullptr;
      if (!number)
        return std::nullopt;
      return number->getValue().getLimitedValue(UINT16_MAX) - 1;
    };
    if (const auto pointer = position(1); pointer && parsed.isArgIdent(0))
      accesses.insert({declaration,
                       {nameOf(*parsed.getArgAsIdent(0)).contains("write_only"),
                        *pointer, position(2)}});
    return AttributeApplied;
  }
};
const ParsedAttrInfoRegistry::Add<AccessAttribute> accessRegistration("access",
                                                                      "");

/// As the debug info would have it, so -ffile-prefix-map holds.
std::string wholePath(const CompilerInstance &compiler, StringRef path) {
  SmallString<256> whole = path;
  compiler.getFileManager().makeAbsolutePath(whole);
  llvm::sys::path::remove_dots(whole, true);
  for (const auto &[from, to] :
       llvm::reverse(compiler.getCodeGenOpts().DebugPrefixMap))
    if (llvm::sys::path::replace_path_prefix(whole, from, to))
      break;
  return std::string(whole);
}

std::string pathOf(const CompilerInstance &compiler, FileID file) {
  const auto entry = compiler.getSourceManager().getFileEntryRefForID(file);
  return entry ? wholePath(compiler, entry->getName()) : "";
}

const ValueDecl *variableIn(const Expr *count) {
  const auto *name =
      count ? dyn_cast<DeclRefExpr>(count->IgnoreParenImpCasts()) : nullptr;
  return name ? name->getDecl() : nullptr;
}

void readParameter(const ParmVarDecl &parameter, unsigned first,
                   ParameterDeclaration &declared) {
  const ASTContext &context = parameter.getASTContext();
  const QualType type = parameter.getOriginalType();
  declared.isNonnull |= parameter.hasAttr<NonNullAttr>() ||
                        type->getNullability() == NullabilityKind::NonNull;
  if (const ArrayType *array = context.getAsArrayType(type)) {
    declared.isNonnull |= array->getSizeModifier() == ArraySizeModifier::Static;
    if (isa<ConstantArrayType>(array) && array->isConstantSizeType())
      declared.bytes = context.getTypeSizeInChars(array).getQuantity();
    if (const auto *varying = dyn_cast<VariableArrayType>(array))
      if (const auto *count =
              dyn_cast_or_null<ParmVarDecl>(variableIn(varying->getSizeExpr())))
        declared.length = first + count->getFunctionScopeIndex();
  }
  const QualType whole = type->isPointerType() ? type->getPointeeType() : type;
  if (const RecordDecl *record = whole->getAsRecordDecl())
    for (const FieldDecl *member : record->fields())
      if (const ValueDecl *count = counterOf(*member))
        declared.countedMembers[member->getName().str()] = count->getName();
}

/// The compiler finds these by itself, and ours is of no use without invivo.
bool isImplicit(const CompilerInstance &compiler,
                const HeaderSearchOptions::Entry &entry) {
  const StringRef path = entry.Path;
  return entry.Group == frontend::ExternCSystem ||
         (entry.Group == frontend::After &&
          llvm::sys::fs::exists(path + "/invivo/waypoints.h")) ||
         (entry.Group == frontend::System &&
          (path.starts_with(compiler.getHeaderSearchOpts().ResourceDir) ||
           path.contains("/lib/gcc/") || path.contains("/include/c++/") ||
           path == "/usr/local/include"));
}

} // namespace

Declaration readDeclaration(const CompilerInstance &compiler,
                            const FunctionDecl &function) {
  const SourceManager &sources = compiler.getSourceManager();
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  const unsigned first =
      method && method->isImplicitObjectMemberFunction() ? 1 : 0;
  Declaration declared{.isHidden = function.getVisibility() == HiddenVisibility,
                       .isDeprecated = function.isDeprecated()};
  auto &parameters = declared.parameters;
  parameters.resize(first + function.getNumParams());
  // From the last to the first.
  for (const FunctionDecl *one = &function; one; one = one->getPreviousDecl()) {
    if (const FileID file =
            sources.getFileID(sources.getExpansionLoc(one->getLocation()));
        file != sources.getMainFileID() && !one->isImplicit())
      declared.header = pathOf(compiler, file);
    for (unsigned i = 0;
         i < std::min(one->getNumParams(), function.getNumParams()); ++i) {
      readParameter(*one->getParamDecl(i), first, parameters[first + i]);
      for (const auto *attribute : one->specific_attrs<NonNullAttr>())
        parameters[first + i].isNonnull |= attribute->isNonNull(i);
    }
    for (const auto &[owner, access] :
         llvm::make_range(accesses.equal_range(one)))
      if (std::max(access.pointer, access.length.value_or(0)) <
          parameters.size()) {
        parameters[access.pointer].isOnlyWritten = access.isWriteOnly;
        parameters[access.pointer].length = access.length;
      }
  }
  return declared;
}

std::vector<Inclusion> readInclusions(const CompilerInstance &compiler) {
  const SourceManager &sources = compiler.getSourceManager();
  std::vector<Inclusion> inclusions;
  std::string through;
  for (unsigned i = 0; i < sources.local_sloc_entry_size(); ++i) {
    const SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(i);
    const auto file =
        entry.isFile() && entry.getFile().getIncludeLoc().isValid()
            ? entry.getFile().getContentCache().OrigEntry
            : OptionalFileEntryRef();
    if (!file)
      continue;
    const bool isDirect =
        sources.isWrittenInMainFile(entry.getFile().getIncludeLoc());
    if (!isDirect && SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      continue;
    const std::string header = wholePath(compiler, file->getName());
    if (isDirect)
      through = header;
    inclusions.push_back({header, through.empty() ? header : through});
  }
  return inclusions;
}

std::vector<std::string> readOptions(const CompilerInstance &compiler) {
  const LangOptions &language = compiler.getLangOpts();
  std::vector<std::string> options = {language.CPlusPlus ? "-xc++" : "-xc"};
  if (language.LangStd != LangStandard::lang_unspecified)
    options.push_back(
        std::string("-std=") +
        LangStandard::getLangStandardForKind(language.LangStd).getName());
  for (const auto &[isGiven, option] :
       {std::pair<bool, const char *>{!language.CharIsSigned,
                                      "-funsigned-char"},
        {language.isSignedOverflowDefined(), "-fwrapv"},
        {language.MicrosoftExt, "-fms-extensions"},
        {language.ShortEnums, "-fshort-enums"},
        {!compiler.getCodeGenOpts().NoCommon, "-fcommon"}})
    if (isGiven)
      options.emplace_back(option);
  const TargetOptions &target = compiler.getTargetOpts();
  if (target.CPU != "x86-64")
    options.push_back("-march=" + target.CPU);
  else
    for (const std::string &feature : target.FeaturesAsWritten)
      if (feature.starts_with('+'))
        options.push_back("-m" + feature.substr(1));
  for (const HeaderSearchOptions::Entry &entry :
       compiler.getHeaderSearchOpts().UserEntries)
    if (!isImplicit(compiler, entry))
      options.push_back((entry.Group == frontend::Quoted   ? "-iquote"
                         : entry.Group == frontend::Angled ? "-I"
                                                           : "-isystem") +
                        wholePath(compiler, entry.Path));
  // Fortified calls would hide their overflows from a sanitizer.
  for (const auto &[text, isRemoved] : compiler.getPreprocessorOpts().Macros)
    if (!text.starts_with("_FORTIFY_SOURCE") &&
        !text.starts_with("__GCC_HAVE_"))
      options.push_back((isRemoved ? "-U" : "-D") + text);
  for (const std::string &header : compiler.getPreprocessorOpts().Includes)
    options.push_back("-include" + (llvm::sys::fs::exists(header)
                                        ? wholePath(compiler, header)
                                        : header));
  return options;
}

} // namespace invivo
