// How a compiled file is stored. Only the build that wrote it reads it.
#pragma once

#include "jit/code/compiled_file.h"
#include "typesys/support/archive.h"

namespace invivo {

INVIVO_FIELDS(LinkedCode::Global, v.name, v.size, v.padding, v.isWritable)
INVIVO_FIELDS(CompiledFile::Export, v.linkageName, v.symbol, v.isDefinition)
INVIVO_FIELDS(CompiledFile::Global, v.symbol, v.shape)
INVIVO_FIELDS(CompiledFile::Block, v.lines, v.dominator, v.branchLine,
              v.callees)
INVIVO_FIELDS(CompiledFile::Loop, v.header, v.firstLine, v.lastLine)
INVIVO_FIELDS(CompiledFile::FunctionLines, v.linkageName, v.file, v.blocks,
              v.loops)
INVIVO_FIELDS(CompiledFile::LineMark, v.line, v.mark, v.writeMark,
              v.fortifiedMark, v.overload)
INVIVO_FIELDS(CompiledFile::KeyGroup, v.domain, v.linkageName, v.file, v.lines)
INVIVO_FIELDS(CompiledFile, v.flavour, v.object, v.exports, v.globals,
              v.counterCount, v.tableReadCount, v.lines, v.checksums,
              v.lineMarks, v.cycles, v.helpers, v.unsanitized, v.usersOfUnset,
              v.allocators, v.failureHelpers, v.catchers, v.versionedImports,
              v.withNullArguments, v.words, v.keyGroups, v.renewed)

} // namespace invivo
