#include "capture/image/image.h"

#include <sys/mman.h>

namespace invivo {

void moveLine(const Moves &moves, std::string &file, std::uint32_t &line) {
  if (const auto found = moves.find(file); found != moves.end()) {
    line = found->second.lineOf(line);
    file = found->second.path;
  }
}

namespace {

/// The native code stays, but the reader has the new source.
void moveNativeLines(const Moves &moves, Snapshot &snapshot,
                     Surroundings &surroundings) {
  for (StackFrame &frame : snapshot.callers)
    moveLine(moves, frame.file, frame.line);
  for (auto &[address, frames] : snapshot.heapCalls)
    for (StackFrame &frame : frames)
      moveLine(moves, frame.file, frame.line);
  for (LineRow &row : surroundings.lines)
    if (row.file != noIndex) {
      std::string file = surroundings.lineFiles[row.file];
      moveLine(moves, file, row.line);
    }
  for (std::string &file : surroundings.lineFiles)
    if (moves.contains(file))
      file = moves.at(file).path;
}

} // namespace

void Image::patch(std::size_t index, std::shared_ptr<CodePatch> change) {
  Moves moves;
  for (const auto &[number, source] : change->sources) {
    sourceFiles.resize(std::max<std::size_t>(sourceFiles.size(), number + 1));
    if (!sourceFiles[number].replaced)
      sourceFiles[number] = *source;
    for (const auto &[path, moved] : source->replaced->moves)
      moves.try_emplace(path, moved)
          .first->second.lines.insert(moved.lines.begin(), moved.lines.end());
  }
  Snapshot &snapshot = snapshots.at(index);
  snapshot.files = change->files;
  snapshot.pointFile = change->pointFile;
  snapshot.pointFunction = change->pointFunction;
  if (change->newVariablesSize > 0)
    snapshot.mappings.insert(
        std::ranges::upper_bound(snapshot.mappings, newVariablesBase, {},
                                 [](const Mapping &m) { return m.range.end; }),
        {{newVariablesBase, newVariablesBase + change->newVariablesSize},
         PROT_READ | PROT_WRITE});
  moveNativeLines(moves, snapshot, surroundings[index]);
  patches[index] = std::move(change);
}

} // namespace invivo
