#include "tools/engine/planning/project_files.h"

#include "capture/image/image.h"
#include "typesys/support/compression.h"

namespace invivo {
namespace {

namespace fs = std::filesystem;

/// Larger inputs make executions slow.
constexpr std::uint64_t largestSample = 1 << 16;
constexpr std::size_t mostEntries = 200'000;
constexpr std::size_t mostGroups = 96;
constexpr std::size_t mostInGroup = 512;

/// A guessed root may be no more than what two folders have in common.
bool isProject(const Path &root, std::span<const Image> images) {
  std::error_code ignored;
  const char *home = std::getenv("HOME");
  if (!root.has_relative_path() || (home && equivalent(root, home, ignored)) ||
      (status(root, ignored).permissions() & fs::perms::sticky_bit) !=
          fs::perms::none)
    return false;
  for (const Image &image : images)
    for (const SourceFile &source : image.sourceFiles)
      if (Path(source.path).parent_path() == root)
        return true;
  return std::ranges::any_of(
      std::array{".git", "CMakeLists.txt", "Makefile", "configure",
                 "meson.build"},
      [&](const char *name) { return isPresent(root / name); });
}

bool isCode(const Path &file) {
  constexpr std::array endings = {".a",  ".c", ".cc",  ".cpp", ".cxx",
                                  ".d",  ".h", ".hpp", ".ivi", ".la",
                                  ".lo", ".o", ".so"};
  return std::ranges::count(endings, file.extension().native()) > 0;
}

/// Files with no extension are often told apart by their folders or by a
/// number.
std::string groupOf(const Path &file) {
  std::string name = file.has_extension() ? file.extension() : file.filename();
  std::erase_if(name,
                [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return name;
}

std::map<std::string, Paths> listByGroup(const Path &root) {
  std::map<std::string, Paths> groups;
  std::size_t count = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(
           root, fs::directory_options::skip_permission_denied, error);
       !error && entry != end(entry) && ++count <= mostEntries;
       entry.increment(error)) {
    const Path &path = entry->path();
    std::error_code ignored;
    const fs::file_status status = entry->symlink_status(ignored);
    const bool isPrivate =
        path.filename().native().starts_with('.') ||
        (status.permissions() & fs::perms::others_read) == fs::perms::none;
    if (is_directory(status)) {
      if (isPrivate || isPresent(path / "summary.json") ||
          isPresent(path / "findings"))
        entry.disable_recursion_pending();
    } else if (is_regular_file(status) && !isPrivate && !isCode(path) &&
               entry->file_size(ignored) - 1 < largestSample) {
      groups[groupOf(path)].push_back(path);
    }
  }
  return groups;
}

} // namespace

worker::FileGroups findProjectFiles(const Path &root,
                                    std::span<const Image> images) {
  worker::FileGroups groups;
  if (!isProject(root, images))
    return groups;
  for (auto &[name, files] : listByGroup(root)) {
    // Shuffled, so that the first few are from all over the project, and the
    // same each time.
    std::map<std::string, Path> shuffled;
    for (Path &file : files)
      shuffled[contentId(file.lexically_relative(root).native())] =
          std::move(file);
    Paths &group = groups.emplace_back();
    for (auto &[hash, file] : shuffled)
      if (group.size() < mostInGroup)
        group.push_back(std::move(file));
  }
  const auto rankOf = [](const Paths &group) {
    return std::tuple(!group.front().has_extension() && group.size() == 1,
                      ~group.size(), group.front().filename());
  };
  std::ranges::sort(groups, {}, rankOf);
  groups.resize(std::min(groups.size(), mostGroups));
  return groups;
}

} // namespace invivo
