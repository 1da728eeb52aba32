#include "tools/engine/new_code/comparison.h"
#include "typesys/support/processors.h"

#include <atomic>
#include <thread>

namespace invivo::new_code {
namespace {

void inParallel(std::size_t count,
                const std::function<void(std::size_t)> &work) {
  std::atomic<std::size_t> next = 0;
  const auto takeWork = [&] {
    for (std::size_t i = next++; i < count; i = next++)
      work(i);
  };
  std::vector<std::jthread> threads;
  while (threads.size() + 1 < std::min<std::size_t>(count, countProcessors()))
    threads.emplace_back(takeWork);
  takeWork();
}

tl::unexpected<Error> unreadable(const std::string &path, const Error &cause) {
  return fail("cannot read the bitcode of '{}': {}; build it again with this "
              "invivo's invivo-cc",
              path, cause.message);
}

/// Maps old lines to new ones in the unchanged functions. Returns whether that
/// accounts for every source position in the file.
bool findMoves(const Outline &before, const Outline &after, Moves &moves) {
  bool isComplete = before.symbols.size() == after.symbols.size();
  for (const auto &[name, old] : before.symbols) {
    const auto found = after.symbols.find(name);
    if (found == after.symbols.end() || found->second.content != old.content ||
        found->second.positions.size() != old.positions.size()) {
      isComplete = false;
      continue;
    }
    for (std::size_t i = 0; i < old.positions.size(); ++i) {
      const Position &from = old.positions[i];
      const Position &to = found->second.positions[i];
      const auto &[path, checksum] = after.files[to.file];
      MovedFile &moved =
          moves.try_emplace(before.files[from.file].path, path, checksum)
              .first->second;
      isComplete &= moved.lines.try_emplace(from.line, to.line).first->second ==
                        to.line &&
                    moved.path == path && from.column == to.column;
    }
  }
  // Lines that were joined count as one, and give findings other IDs.
  for (const auto &[path, moved] : moves) {
    std::set<std::uint32_t> seen;
    for (const auto &[from, to] : moved.lines)
      isComplete &= seen.insert(to).second;
  }
  return isComplete;
}

std::shared_ptr<SourceFile> sourceOf(const EmbeddedFile &file) {
  return std::make_shared<SourceFile>(file.sourcePath, file.functions,
                                      file.bitcode,
                                      std::make_shared<ReplacedFile>());
}

} // namespace

Result<BuildComparison>
BuildComparison::make(const Image &image, const std::vector<Binary> &binaries) {
  BuildComparison comparison(image);
  const auto successors = matchFiles(image, binaries);
  for (const Binary &binary : binaries)
    for (const EmbeddedFile &file : binary.files)
      if (std::ranges::count(successors, &file) == 0)
        comparison.additions.push_back({&binary, &file});
      else
        comparison.used.insert(&binary);

  // Each file's old bitcode, then its new.
  std::vector<const SourceFile *> pairs;
  for (std::uint32_t i = 0; i < successors.size(); ++i) {
    if (!successors[i])
      continue;
    comparison.rebuilt.insert(i);
    if (successors[i]->bitcode == image.sourceFiles[i].bitcode)
      continue;
    const FileChange &change =
        comparison.changes[i] = {sourceOf(*successors[i])};
    pairs.insert(pairs.end(), {&image.sourceFiles[i], change.source.get()});
  }
  std::vector<Result<Outline>> outlines(pairs.size());
  inParallel(pairs.size(), [&](std::size_t i) {
    outlines[i] = outlineOf(pairs[i]->bitcode);
  });
  for (std::size_t i = 0; i < pairs.size(); ++i)
    if (!outlines[i])
      return unreadable(pairs[i]->path, outlines[i].error());

  std::vector<const SourceFile *> alike;
  auto next = outlines.begin();
  for (auto &[index, change] : comparison.changes) {
    const SourceFile &old = image.sourceFiles[index];
    change.before = std::move(**next++);
    change.after = std::move(**next++);
    ReplacedFile &replaced = *change.source->replaced;
    replaced.captured = {old.path, old.functions};
    if (findMoves(change.before, change.after, replaced.moves))
      alike.insert(alike.end(), {&old, change.source.get()});
  }
  std::vector<std::string> prints(alike.size());
  inParallel(alike.size(), [&](std::size_t i) {
    prints[i] = fingerprintOf(alike[i]->bitcode).value_or("");
  });
  for (std::size_t i = 0; i < alike.size(); i += 2)
    if (!prints[i].empty() && prints[i] == prints[i + 1])
      alike[i + 1]->replaced->captured.bitcode = alike[i]->bitcode;
  return comparison;
}

const FileChange *BuildComparison::changeOf(std::uint32_t source) const {
  const auto found = changes.find(source);
  return found == changes.end() ? nullptr : &found->second;
}

Result<const Outline *> BuildComparison::capturedOutline(std::uint32_t source) {
  if (const FileChange *change = changeOf(source))
    return &change->before;
  if (!unchanged.contains(source)) {
    auto outline = outlineOf(image.sourceFiles[source].bitcode);
    if (!outline)
      return unreadable(image.sourceFiles[source].path, outline.error());
    unchanged[source] = std::move(*outline);
  }
  return &unchanged[source];
}

Result<std::uint32_t> BuildComparison::add(Addition &addition) {
  if (!addition.index) {
    auto outline = outlineOf(addition.file->bitcode);
    if (!outline)
      return unreadable(addition.file->sourcePath, outline.error());
    used.insert(addition.binary);
    addition.index = image.sourceFiles.size() + added++;
    changes[*addition.index] = {
        sourceOf(*addition.file), {}, std::move(*outline)};
  }
  return *addition.index;
}

} // namespace invivo::new_code
