#include "tools/engine/planning/change.h"

#include "typesys/support/text_file.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

namespace invivo {
namespace {

constexpr std::uint64_t largestSource = 64 * megabyte;

using Parts = std::vector<std::string>;
/// By file, the functions that start on each line.
using Starts = std::map<std::string, std::map<std::uint32_t, Parts>>;

Parts partsOf(const Path &path) {
  const Path plain = path.lexically_normal().relative_path();
  Parts parts(plain.begin(), plain.end());
  std::erase(parts, "..");
  return parts;
}

std::size_t commonEnd(const Parts &one, const Parts &other) {
  return std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend())
             .first -
         one.rbegin();
}

/// How many of the path's last parts are surely the file's own, and no prefix
/// such as "b/".
std::size_t ownPartsOf(const ChangedFile &file) {
  const Parts after = partsOf(file.newPath);
  const Parts before = partsOf(file.oldPath);
  const std::size_t common = commonEnd(before, after);
  // A file that git has moved keeps a prefix of one letter.
  const bool isGits = after.size() > 1 && after.front().size() == 1;
  return common == after.size() || (common > 0 && !isGits)
             ? common
             : std::max<std::size_t>(after.size(), 2) - 1;
}

/// What survives other line ends, white space and encodings.
std::string essenceOf(std::string_view line) {
  std::string essence(line);
  std::erase_if(essence, [](char letter) {
    return !llvm::isPrint(letter) || letter == ' ';
  });
  return essence;
}

enum class Content : std::uint8_t { Differs, Unknown, Agrees };

Content compare(const ChangedFile &file, const Path &source) {
  const auto text = readText(source, largestSource);
  if (!text || file.text.empty())
    return Content::Unknown;
  llvm::SmallVector<llvm::StringRef, 0> lines;
  llvm::StringRef(*text).split(lines, '\n');
  for (const auto &[number, shown] : file.text)
    if (number - 1 >= lines.size() ||
        essenceOf(lines[number - 1]) != essenceOf(shown))
      return Content::Differs;
  return Content::Agrees;
}

struct Match {
  Content content = Content::Unknown;
  std::size_t commonParts = 0;
  /// It is where the diff says, from the source root.
  bool isInPlace = false;

  auto operator<=>(const Match &) const = default;
};

class Locator {
public:
  Locator(const Diff &diff, std::span<const Image> images, Path sourceRoot)
      : diff(diff), sourceRoot(std::move(sourceRoot)) {
    for (const Image &image : images)
      for (const SourceFile &source : image.sourceFiles)
        for (const DefinedFunction &function : source.functions)
          starts[function.file][function.line].push_back(function.linkageName);
    for (const auto &[path, functions] : starts)
      byName[Path(path).filename()].push_back(path);
  }

  Result<Change> locate() && {
    for (const ChangedFile &file : diff.files)
      INVIVO_TRY(add(file));
    return std::move(change);
  }

private:
  /// The source files whose path or content fits the changed file, by how well.
  std::map<Match, Parts> matchesOf(const ChangedFile &file) {
    const Parts parts = partsOf(file.newPath);
    const std::size_t own = ownPartsOf(file);
    std::map<Match, Parts> matches;
    for (const std::string &path : byName[Path(file.newPath).filename()]) {
      const std::size_t common = commonEnd(parts, partsOf(path));
      const Match match{
          compare(file, path), common,
          common >= own &&
              partsOf(Path(path).lexically_relative(sourceRoot)).size() <=
                  common};
      if (common >= own || match.content == Content::Agrees)
        matches[match].push_back(path);
    }
    return matches;
  }

  void noteAbsent(const ChangedFile &file) {
    constexpr std::array endings = {".c", ".cc", ".cpp", ".cxx", ".C",
                                    ".h", ".hh", ".hpp", ".hxx", ".inc"};
    if (std::ranges::count(endings, Path(file.newPath).extension()) > 0)
      change.absentFiles.push_back(file.newPath);
  }

  Result<> add(const ChangedFile &file) {
    const std::map<Match, Parts> matches = matchesOf(file);
    if (matches.empty()) {
      noteAbsent(file);
      return {};
    }
    const auto &[match, paths] = *matches.rbegin();
    if (match.content == Content::Differs) {
      change.notes.push_back(fmt::format(
          "'{}' does not have the lines that '{}' gives for '{}'{}; the diff "
          "has to lead to the code that was captured",
          paths.front(), diff.name, file.newPath,
          match.isInPlace ? "" : ", and is taken for another file"));
      if (!match.isInPlace) {
        noteAbsent(file);
        return {};
      }
    }
    if (paths.size() > 1 && match.content != Content::Agrees)
      return fail("'{}' in '{}' could be '{}' or '{}'; give --source-root, or "
                  "make the diff in a folder above both",
                  file.newPath, diff.name, paths[0], paths[1]);
    if (match.content == Content::Unknown && !match.isInPlace)
      change.notes.push_back(
          fmt::format("took '{}' in '{}' for '{}', by its name alone",
                      file.newPath, diff.name, paths.front()));
    for (const std::string &path : paths)
      addLines(path, file.lines);
    return {};
  }

  void addLines(const std::string &path, const std::set<std::uint32_t> &lines) {
    change.lines[path].insert(lines.begin(), lines.end());
    const auto &functions = starts.at(path);
    for (const std::uint32_t line : lines)
      if (auto after = functions.upper_bound(line);
          after != functions.begin()) {
        const Parts &names = (--after)->second;
        change.functions.insert(names.begin(), names.end());
      }
  }

  const Diff &diff;
  Path sourceRoot;
  Starts starts;
  std::map<std::string, Parts> byName;
  Change change;
};

} // namespace

Result<Change> locateChange(const Diff &diff, std::span<const Image> images,
                            const Path &sourceRoot) {
  return Locator(diff, images, sourceRoot).locate();
}

} // namespace invivo
