#include "tools/libinvivo/new_code.h"

#include "capture/image/cpu.h"
#include "tools/libinvivo/new_code/rebinding.h"
#include "tools/libinvivo/targets.h"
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

/// Returns the binaries that it has a use for.
Result<std::set<const Binary *>>
patchImage(Image &image, const std::vector<Binary> &binaries, Names &warnings) {
  BuildComparison comparison =
      INVIVO_TRY(BuildComparison::make(image, binaries));
  Objections objections;
  std::vector<CodePatch> patches;
  for (const Snapshot &snapshot : image.snapshots) {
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
                                     const Notify &onNote) {
  std::vector<Image> images;
  for (const Path &path : paths) {
    Image image = INVIVO_TRY(Image::open(path));
    INVIVO_TRY(checkCpu(image));
    if (std::ranges::count(images, image.id, &Image::id) == 0)
      images.push_back(std::move(image));
  }
  INVIVO_TRY(takeNewCode(images, binaries, onNote));
  return images;
}

} // namespace invivo
