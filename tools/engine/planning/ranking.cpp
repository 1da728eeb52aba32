#include "tools/engine/planning/describe.h"

#include "capture/collector/code/embedded_files.h"
#include "capture/collector/code/function_names.h"
#include "capture/collector/code/known_code.h"
#include "capture/image/container.h"
#include "tools/engine/planning/targets.h"
#include "typesys/inference/inference.h"
#include "typesys/support/compression.h"

namespace invivo {
namespace {

constexpr std::size_t mostListed = 32;

std::string nameToType(const std::string &linkageName,
                       const std::set<std::string> &all) {
  const std::string name = qualifiedName(linkageName);
  const auto namesOthers = [&](const std::string &typed) {
    return std::ranges::any_of(all, [&](const std::string &other) {
      return other != linkageName &&
             other.find(baseName(linkageName)) != std::string::npos &&
             namesFunction(typed, other);
    });
  };
  return name == linkageName || !namesOthers(name) ? name
                                                   : demangled(linkageName);
}

/// Static functions of one name are one entry of a configuration.
void add(Ranking &ranking, RankedPoint point) {
  if (std::ranges::count(ranking.points, point.function,
                         &RankedPoint::function) == 0)
    ranking.points.push_back(std::move(point));
}

Result<Ranking> rankImage(const Path &path) {
  const Image image = INVIVO_TRY(Image::open(path));
  const std::set<std::string> all = functionsIn(image);
  Ranking ranking{.isOfCalls = true};
  for (const Point &point :
       INVIVO_TRY(findPoints({&image, 1}, {.isRanked = true}))) {
    const DefinedFunction &function =
        image.pointOf(image.snapshots[point.plan().snapshot]);
    // A configuration that names a point has to get executions for it.
    if (point.canBeFuzzed() &&
        (!point.isTentative || !point.merits.origin.empty() ||
         image.calls().empty()))
      add(ranking, {nameToType(function.linkageName, all), function.file,
                    function.line, point.merits, point.inferred});
  }
  return ranking;
}

Ranking rankCode(const std::vector<EmbeddedFile> &files) {
  KnownCode code;
  for (const EmbeddedFile &file : files)
    code.add(file, file.bitcode);
  std::set<std::string> all;
  for (const Manifest &file : files)
    for (const DefinedFunction &function : file.functions)
      all.insert(function.linkageName);
  Ranking ranking;
  for (std::size_t i = 0; i < files.size(); ++i)
    for (const DefinedFunction &function : files[i].functions) {
      const std::string &name = function.linkageName;
      if (!canBePoint(function) || !code.isLibrarys(function))
        continue;
      const bool isUsed = code.isUsedByHost(name);
      if (!isUsed && !code.program.isVisible(i, name))
        continue;
      const auto signature = code.program.signatureOf(i, name);
      if (!signature)
        continue;
      const Rules rules = inferRules(*signature, {});
      Merits merits = meritsOf(baseName(name), rules);
      merits.role = isUsed ? Role::Entry : Role::Exported;
      if (!merits.takesData)
        continue;
      merits.memoryOperations = code.program.countMemoryOperations(i, name);
      add(ranking,
          {nameToType(name, all), function.file, function.line, merits, rules});
    }
  std::ranges::sort(ranking.points, {}, [](const RankedPoint &point) {
    return std::pair(-point.merits.score(), point.function);
  });
  ranking.omitted = std::max(ranking.points.size(), mostListed) - mostListed;
  ranking.points.resize(ranking.points.size() - ranking.omitted);
  return ranking;
}

Result<Ranking> rankFile(const Path &path) {
  const std::string bytes = INVIVO_TRY(readFile(path, maxUncompressedSize));
  if (startsAsContainer(bytes))
    return rankImage(path);
  const std::vector<EmbeddedFile> files = findEmbeddedFiles(bytes);
  if (files.empty())
    return fail("'{}' is no image, and holds no code from invivo-cc; give the "
                "library or program itself, built with CC=invivo-cc (libtool "
                "keeps them in .libs)",
                path.string());
  return rankCode(files);
}

} // namespace

Result<Ranking> rankPoints(const Path &path) {
  Ranking ranking = INVIVO_TRY(rankFile(path));
  if (ranking.points.empty())
    return fail("no function in '{}' clearly takes a buffer, string, file or "
                "stream; if the library is a shared one, give that file, or "
                "else write a configuration that says what to fuzz",
                path.string());
  return ranking;
}

} // namespace invivo
