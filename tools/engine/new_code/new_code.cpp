#include "tools/engine/new_code/new_code.h"

#include "capture/collector/code/library_scope.h"
#include "capture/image/queries/cpu.h"
#include "tools/engine/new_code/rebinding.h"
#include "tools/engine/planning/targets.h"
#include "typesys/bitcode/producer.h"
#include "typesys/support/text.h"

namespace invivo {
namespace {

using namespace new_code;

/// A changed header can have hundreds of consequences.
std::vector<std::string> firstOf(const Names &messages, const char *noun) {
  constexpr std::size_t most = 8;
  std::vector<std::string> lines;
  // Each snapshot can give its own reason for one change.
  Names subjects;
  for (const std::string &message : messages)
    if (subjects.insert(message.substr(0, message.find(", and "))).second &&
        lines.size() < most)
      lines.push_back(message + (message.ends_with(", or") ? " " : "; ") +
                      "capture again");
  if (subjects.size() > most)
    lines.push_back("and " + counted(subjects.size() - most, noun));
  return lines;
}

/// Returns the binaries from which it took code.
Result<std::set<const Binary *>>
patchImage(Image &image, const std::vector<Binary> &binaries, Names &warnings) {
  BuildComparison comparison =
      INVIVO_TRY(BuildComparison::make(image, binaries));
  Objections objections;
  std::vector<CodePatch> patches;
  const bool hasNamed =
      std::ranges::count(image.contexts, Role::Named, &CallContext::role) > 0;
  for (const Snapshot &snapshot : image.snapshots) {
    // Of the starts, only those are ever fuzzed.
    if (image.isStart(snapshot) && (hasNamed || !image.isAtMain(snapshot))) {
      patches.emplace_back();
      continue;
    }
    const CapturedState state(comparison, snapshot);
    patches.push_back(INVIVO_TRY(rebind(comparison, state, objections)));
    checkFunctions(comparison, state, objections);
    INVIVO_TRY(checkRecords(comparison, state, objections));
  }
  if (!objections.refusals.empty())
    return fail("the new code cannot run on '{}':\n{}", image.path.string(),
                joined(firstOf(objections.refusals, "more reason"), "\n"));
  warnings.merge(objections.warnings);
  for (std::size_t i = 0; i < patches.size(); ++i)
    if (!patches[i].sources.empty())
      image.patch(i, std::make_shared<CodePatch>(std::move(patches[i])));
  return comparison.used;
}

/// Adds the pattern to each image. False if it is new and matches nothing.
bool exclude(std::span<Image> images, const std::string &pattern) {
  bool isOfUse = false;
  for (Image &image : images) {
    if (std::ranges::count(image.project.excluded, pattern) > 0) {
      isOfUse = true;
      continue;
    }
    image.project.excluded.push_back(pattern);
    image.laterExclusions.push_back(pattern);
    const HostCode host = hostCodeOf(image);
    for (const SourceFile &source : image.sourceFiles)
      isOfUse |= host.hasMatchFor(pattern, source.functions);
  }
  return isOfUse;
}

} // namespace

Result<> takeNewCode(std::span<Image> images, const std::vector<Path> &binaries,
                     const Notify &onNote) {
  if (binaries.empty())
    return {};
  std::vector<Binary> builds;
  builds.reserve(binaries.size());
  for (const Path &path : binaries)
    builds.push_back(INVIVO_TRY(readBinary(path)));
  Names warnings;
  std::set<const Binary *> used;
  for (Image &image : images) {
    const auto own = INVIVO_TRY(patchImage(image, builds, warnings));
    for (const Binary &binary : builds)
      if (own.contains(&binary))
        image.newCode.push_back(binary.path);
    used.insert(own.begin(), own.end());
  }
  for (const Binary &binary : builds) {
    if (used.contains(&binary))
      continue;
    const std::string message = fmt::format(
        "'{}' has none of the source files of {}; give a newer build of code "
        "that 'invivo inspect' lists",
        binary.path.string(), namesOf(images));
    if (used.empty())
      return fail("{}", message);
    onNote("warning: " + message);
  }
  for (const std::string &line : firstOf(warnings, "more warning"))
    onNote("warning: " + line);
  return {};
}

Result<std::vector<Image>> openToRun(const std::vector<Path> &paths,
                                     const std::vector<Path> &binaries,
                                     const Exclusions &excluded,
                                     const Notify &onNote) {
  std::vector<Image> images;
  for (const Path &path : paths) {
    Image image = INVIVO_TRY(Image::open(path));
    INVIVO_TRY(checkCpu(image));
    for (const SourceFile &file : image.sourceFiles)
      INVIVO_TRY(checkProducer(file.bitcode));
    if (std::ranges::count(images, image.id, &Image::id) == 0)
      images.push_back(std::move(image));
  }
  for (const std::string &pattern : excluded)
    if (!exclude(images, pattern))
      onNote("warning: " + idleExclusion(pattern));
  INVIVO_TRY(takeNewCode(images, binaries, onNote));
  return images;
}

std::vector<Path> findRebuilt(std::span<const Image> images,
                              const Notify &onNote) {
  std::map<Path, std::set<std::string_view>> captured;
  for (const Image &image : images)
    for (const Snapshot &snapshot : image.snapshots)
      for (const LoadedFile &file : snapshot.files)
        captured[snapshot.modules[file.module].path].insert(
            image.sourceFiles[file.source].bitcode);
  std::vector<Path> rebuilt;
  std::vector<std::string> unread;
  for (auto &[path, bitcode] : captured) {
    const auto binary = readBinary(path);
    if (!binary) {
      unread.push_back(path.filename());
      continue;
    }
    for (const EmbeddedFile &file : binary->files)
      bitcode.erase(file.bitcode);
    if (bitcode.empty())
      continue;
    rebuilt.push_back(path);
    onNote(fmt::format(
        "'{}' has changed since the capture, so its new code is checked",
        path.string()));
  }
  if (rebuilt.empty() && unread.empty())
    onNote("no captured program or library has been rebuilt, so the captured "
           "code is checked");
  if (!unread.empty())
    onNote(
        fmt::format("there is no build of {} from invivo-cc where it was "
                    "captured, so the captured code is checked; give a newer "
                    "one with --code",
                    joined(unread)));
  return rebuilt;
}

} // namespace invivo
