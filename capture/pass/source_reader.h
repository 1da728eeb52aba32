// Reads a file's SourceNotes out of Clang.
#pragma once

#include "typesys/types/source_notes.h"

namespace clang {
class CompilerInstance;
class FunctionDecl;
} // namespace clang

namespace invivo {

/// Of a function's definition.
Declaration readDeclaration(const clang::CompilerInstance &compiler,
                            const clang::FunctionDecl &function);

/// Once the file is parsed.
std::vector<Inclusion> readInclusions(const clang::CompilerInstance &compiler);

std::vector<std::string> readOptions(const clang::CompilerInstance &compiler);

} // namespace invivo
