#include "jit/compiler/moved_lines.h"

namespace invivo {
namespace {

void moveFunction(CompiledFile::FunctionLines &function,
                  const MovedFile &moved) {
  function.file = moved.path;
  for (CompiledFile::Block &block : function.blocks) {
    for (std::uint32_t &line : block.lines)
      line = moved.lineOf(line);
    block.branchLine = moved.lineOf(block.branchLine);
  }
  for (CompiledFile::Loop &loop : function.loops) {
    loop.firstLine = moved.lineOf(loop.firstLine);
    loop.lastLine = moved.lineOf(loop.lastLine);
  }
}

} // namespace

void moveLines(CompiledFile &file, const Moves &moves) {
  for (CompiledFile::FunctionLines &function : file.lines)
    if (const auto moved = moves.find(function.file); moved != moves.end())
      moveFunction(function, moved->second);
  for (const auto &[path, moved] : moves) {
    if (file.checksums.erase(path) > 0 && !moved.checksum.empty())
      file.checksums[moved.path] = moved.checksum;
    auto marks = file.lineMarks.extract(path);
    if (!marks)
      continue;
    for (CompiledFile::LineMark &mark : marks.mapped())
      mark.line = moved.lineOf(mark.line);
    std::ranges::sort(marks.mapped(), {},
                      [](const CompiledFile::LineMark &one) {
                        return std::pair(one.line, one.mark);
                      });
    file.lineMarks[moved.path] = std::move(marks.mapped());
  }
  file.moves = moves;
}

} // namespace invivo
