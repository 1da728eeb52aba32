#include "capture/collector/code/library_scope.h"

#include "capture/collector/code/function_names.h"

#include <fnmatch.h>

#include <functional>

namespace invivo {
namespace {

bool isWithin(const Path &inner, const Path &folder) {
  return !folder.empty() &&
         std::ranges::mismatch(folder, inner).in1 == folder.end();
}

/// Makes it a folder that also holds `inner`.
void widen(Path &folder, const Path &inner) {
  if (folder.empty())
    folder = inner;
  while (folder.has_relative_path() && !isWithin(inner, folder))
    folder = folder.parent_path();
}

bool matches(const std::string &pattern, const std::string &text) {
  return fnmatch(pattern.c_str(), text.c_str(), FNM_LEADING_DIR) == 0;
}

bool matchesFunction(const std::string &pattern,
                     const std::string &linkageName) {
  return matches(pattern, qualifiedName(linkageName)) ||
         matches(pattern, baseName(linkageName)) ||
         namesFunction(pattern, linkageName);
}

} // namespace

bool isStandardHeader(const std::string &file) {
  return Path(file).parent_path() == "/usr/include" ||
         std::ranges::any_of(std::array{"/include/c++/", "-linux-gnu/c++/",
                                        "-linux-gnu/bits/",
                                        "/usr/include/bits/", "/lib/clang/"},
                             [&](const char *part) {
                               return file.find(part) != std::string::npos;
                             });
}

void HostCode::add(const std::vector<DefinedFunction> &functions) {
  for (const DefinedFunction &function : functions) {
    files.insert(function.file);
    if (function.linkageName == "main")
      filesWithMain.insert(function.file);
  }
  kinds.clear();
}

/// Only folders within the project count, since the names of those above it say
/// nothing.
bool HostCode::isInTestFolder(const Path &file) const {
  for (Path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    const auto isAbove = [&](const Path &inner) {
      return isWithin(inner, folder);
    };
    // Of checkouts within each other, the outermost comes first.
    const auto checkout = std::ranges::find_if(project.checkouts,
                                               std::bind_front(isWithin, file));
    if (isAbove(topWithoutMain) ||
        (checkout != project.checkouts.end() && isAbove(*checkout)))
      return false;
    if (folder.filename() == "test" || folder.filename() == "tests")
      return true;
  }
  return false;
}

bool HostCode::matchesFile(const std::string &given, const Path &file) const {
  std::string pattern = Path(given).lexically_normal();
  if (pattern.size() > 1 && pattern.ends_with('/'))
    pattern.pop_back();
  if (pattern.starts_with('/'))
    return matches(pattern, file);
  // Where there is no checkout, any of these may be the project's top.
  Path aroundWork = top;
  if (!project.workingFolder.empty())
    widen(aroundWork, project.workingFolder);
  std::vector<Path> roots(project.checkouts.begin(), project.checkouts.end());
  if (std::ranges::none_of(roots, std::bind_front(isWithin, file)))
    roots = {top, aroundWork};
  return matches(pattern, file.filename()) ||
         std::ranges::any_of(roots, [&](const Path &root) {
           return isWithin(file, root) &&
                  matches(pattern, file.lexically_relative(root));
         });
}

const HostCode::Kind &HostCode::kindOf(const std::string &file) const {
  if (kinds.empty()) {
    top = topWithoutMain = Path();
    for (const std::string &one : files)
      if (one.starts_with('/') && !one.starts_with("/usr/include/") &&
          !one.starts_with("/usr/local/include/") && !isStandardHeader(one)) {
        widen(top, Path(one).parent_path());
        if (!filesWithMain.contains(one))
          widen(topWithoutMain, Path(one).parent_path());
      }
  }
  const auto [entry, isNew] = kinds.try_emplace(file);
  if (isNew)
    entry->second = {
        filesWithMain.contains(file) || project.frameworks.contains(file) ||
            isInTestFolder(file),
        std::ranges::any_of(project.excluded, [&](const auto &one) {
          return matchesFile(one, file);
        })};
  return entry->second;
}

bool HostCode::hasFile(const std::string &file) const {
  return kindOf(file).isHosts;
}

bool HostCode::excludes(const std::string &file,
                        const std::string &linkageName) const {
  return kindOf(file).isExcluded ||
         std::ranges::any_of(project.excluded, [&](const std::string &pattern) {
           return matchesFunction(pattern, linkageName);
         });
}

bool HostCode::hasMatchFor(
    const std::string &pattern,
    const std::vector<DefinedFunction> &functions) const {
  return std::ranges::any_of(functions, [&](const DefinedFunction &function) {
    return (kindOf(function.file).isExcluded &&
            matchesFile(pattern, function.file)) ||
           matchesFunction(pattern, function.linkageName);
  });
}

HostCode hostCodeOf(const Image &image) {
  HostCode host(image.project);
  for (const SourceFile &source : image.sourceFiles)
    host.add(source.functions);
  return host;
}

std::string idleExclusion(const std::string &pattern) {
  return fmt::format(
      "'{}' excludes nothing; give a glob for function names, or "
      "for source files from the top of the project",
      pattern);
}

LibraryScope::LibraryScope(const Image &image, const Snapshot &snapshot)
    : host(image.project) {
  for (const LoadedFile &file : snapshot.files)
    host.add(image.sourceFiles[file.source].functions);
  const DefinedFunction &point = image.pointOf(snapshot);
  const auto isOfLibrary = [&](const DefinedFunction &function) {
    return function.check != DefinedFunction::Check::None &&
           !isStandardHeader(function.file) && !host.hasFile(function.file);
  };
  isPointInHostFile =
      host.hasFile(point.file) &&
      (!(image.isStart(snapshot) || image.isAtMain(snapshot)) ||
       std::ranges::none_of(snapshot.files, [&](const LoadedFile &file) {
         return std::ranges::any_of(image.sourceFiles[file.source].functions,
                                    isOfLibrary);
       }));
  callers.insert("main");
  for (const StackFrame &frame : snapshot.callers)
    callers.insert(frame.function);
  callers.erase(point.linkageName);
}

bool LibraryScope::contains(const std::string &file,
                            const std::string &linkageName) const {
  if (isStandardHeader(file) || host.excludes(file, linkageName))
    return false;
  return isPointInHostFile ? !callers.contains(linkageName)
                           : !host.hasFile(file);
}

} // namespace invivo
