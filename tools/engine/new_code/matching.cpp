// A file is known by its module, its path and its functions. None of the three
// is enough: a checkout moves, every test has a main.c, and one file can be
// compiled several times with other macros.
#include "tools/engine/new_code/matching.h"

#include "capture/image/container.h"
#include "typesys/bitcode/producer.h"
#include "typesys/support/compression.h"

namespace invivo::new_code {
namespace {

std::string stemOf(const Path &path) {
  const std::string name = path.filename();
  return name.substr(0, std::min(name.find(".so."), name.rfind(".so")));
}

/// The functions that the file itself defines. Those from headers are in many
/// files, and identify none.
std::set<std::string_view>
namesIn(const std::vector<DefinedFunction> &functions,
        const std::string &path) {
  std::set<std::string_view> names;
  for (const DefinedFunction &function : functions)
    if (function.file == path || Path(function.file).extension() == ".c")
      names.insert(function.linkageName);
  return names;
}

/// How many of their last parts are the same.
std::size_t commonEnd(const Path &first, const Path &second) {
  if (first.filename().empty() || first.filename() != second.filename())
    return 0;
  return 1 + commonEnd(first.parent_path(), second.parent_path());
}

enum class Place : std::uint8_t { OtherModule, Unknown, SameModule };

struct Candidate {
  const EmbeddedFile *file = nullptr;
  std::size_t binary = 0;
  std::set<std::string_view> names;
  /// The image has a file with its path.
  bool hasNamesake = false;
};

class Matcher {
public:
  Matcher(const Image &image, const std::vector<Binary> &binaries)
      : image(image), isInSameCheckout(binaries.size()) {
    for (std::size_t i = 0; i < binaries.size(); ++i) {
      places.push_back(placesFor(binaries[i]));
      for (const EmbeddedFile &file : binaries[i].files) {
        const bool hasNamesake =
            std::ranges::count(image.sourceFiles, file.sourcePath,
                               &SourceFile::path) > 0;
        isInSameCheckout[i] = isInSameCheckout[i] || hasNamesake;
        candidates.push_back(
            {&file, i, namesIn(file.functions, file.sourcePath), hasNamesake});
      }
    }
  }

  const Candidate *match(std::size_t index) const {
    const SourceFile &source = image.sourceFiles[index];
    const auto names = namesIn(source.functions, source.path);
    const Candidate *best = nullptr;
    std::tuple<Place, bool, std::size_t, std::size_t> bestScore;
    for (const Candidate &candidate : candidates) {
      const Place place = places[candidate.binary][index];
      const bool hasPath = candidate.file->sourcePath == source.path;
      if (place == Place::OtherModule || (candidate.hasNamesake && !hasPath))
        continue;
      const std::size_t shared = std::ranges::count_if(
          names, [&](auto name) { return candidate.names.contains(name); });
      const std::size_t end =
          commonEnd(candidate.file->sourcePath, source.path);
      const bool isOtherProgram =
          names.contains("main") && !hasPath && place != Place::SameModule &&
          (end == 0 || isInSameCheckout[candidate.binary]);
      const bool isAlike = end == 0
                               ? 2 * shared > names.size()
                               : shared > 0 || names.empty() ||
                                     (hasPath && place == Place::SameModule);
      const std::tuple score(place, candidate.file->bitcode == source.bitcode,
                             end, shared);
      if (isAlike && !isOtherProgram && (!best || score > bestScore)) {
        best = &candidate;
        bestScore = score;
      }
    }
    return best;
  }

private:
  /// For each source file, whether it is in this binary's module. A process
  /// that has loaded the binary has its code nowhere else.
  std::vector<Place> placesFor(const Binary &binary) const {
    std::vector<Place> result(image.sourceFiles.size(), Place::Unknown);
    for (const Snapshot &snapshot : image.snapshots) {
      std::vector<bool> isOwn;
      isOwn.reserve(snapshot.modules.size());
      for (const LoadedModule &module : snapshot.modules)
        isOwn.push_back(binary.isBuildOf(module));
      if (std::ranges::count(isOwn, true) > 0)
        for (const LoadedFile &file : snapshot.files)
          if (Place &place = result[file.source]; place != Place::SameModule)
            place = isOwn[file.module] ? Place::SameModule : Place::OtherModule;
    }
    return result;
  }

  const Image &image;
  std::vector<Candidate> candidates;
  /// These two are by binary.
  std::vector<std::vector<Place>> places;
  std::vector<bool> isInSameCheckout;
};

} // namespace

bool Binary::isBuildOf(const LoadedModule &module) const {
  return stemOf(path) == stemOf(module.path);
}

Result<Binary> readBinary(const Path &path) {
  const std::string bytes = INVIVO_TRY(readFile(path, maxUncompressedSize));
  if (startsAsContainer(bytes))
    return fail("'{}' is an image; --code takes a rebuilt program, library or "
                "object file",
                path.string());
  Binary binary{path, findEmbeddedFiles(bytes)};
  if (binary.files.empty())
    return fail("'{}' holds no code from invivo-cc; give the rebuilt program, "
                "library or object itself, built with CC=invivo-cc (libtool "
                "keeps them in .libs)",
                path.string());
  for (const EmbeddedFile &file : binary.files)
    INVIVO_TRY(checkProducer(file.bitcode));
  return binary;
}

std::vector<const EmbeddedFile *>
matchFiles(const Image &image, const std::vector<Binary> &binaries) {
  const Matcher matcher(image, binaries);
  std::vector<const EmbeddedFile *> successors;
  for (std::size_t i = 0; i < image.sourceFiles.size(); ++i) {
    const Candidate *found = matcher.match(i);
    successors.push_back(found ? found->file : nullptr);
  }
  return successors;
}

} // namespace invivo::new_code
