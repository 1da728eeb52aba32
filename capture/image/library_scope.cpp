#include "capture/image/library_scope.h"

namespace invivo {

bool isStandardHeader(const std::string &file) {
  return Path(file).parent_path() == "/usr/include" ||
         std::ranges::any_of(std::array{"/include/c++/", "-linux-gnu/c++/",
                                        "-linux-gnu/bits/",
                                        "/usr/include/bits/", "/lib/clang/"},
                             [&](const char *part) {
                               return file.find(part) != std::string::npos;
                             });
}

void HostFiles::add(const std::vector<DefinedFunction> &functions) {
  for (const DefinedFunction &function : functions)
    if (function.linkageName == "main")
      filesWithMain.insert(function.file);
}

bool HostFiles::contains(const std::string &file) const {
  return filesWithMain.contains(file) ||
         std::ranges::any_of(Path(file).parent_path(), [](const Path &folder) {
           return folder == "test" || folder == "tests";
         });
}

LibraryScope::LibraryScope(const Image &image, const Snapshot &snapshot) {
  for (const LoadedFile &file : snapshot.files)
    hostFiles.add(image.sourceFiles[file.source].functions);
  const DefinedFunction &point = image.pointOf(snapshot);
  isPointInHostFile = hostFiles.contains(point.file);
  callers.insert("main");
  for (const StackFrame &frame : snapshot.callers)
    callers.insert(frame.function);
  callers.erase(point.linkageName);
}

bool LibraryScope::contains(const std::string &file,
                            const std::string &linkageName) const {
  if (isStandardHeader(file))
    return false;
  return isPointInHostFile ? !callers.contains(linkageName)
                           : !hostFiles.contains(file);
}

} // namespace invivo
