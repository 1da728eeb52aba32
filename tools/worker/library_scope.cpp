#include "tools/worker/library_scope.h"

namespace invivo::worker {

bool isStandardHeader(const std::string &file) {
  return Path(file).parent_path() == "/usr/include" ||
         std::ranges::any_of(std::array{"/include/c++/", "-linux-gnu/c++/",
                                        "-linux-gnu/bits/",
                                        "/usr/include/bits/", "/lib/clang/"},
                             [&](const char *part) {
                               return file.find(part) != std::string::npos;
                             });
}

LibraryScope::LibraryScope(const Image &image, const Snapshot &snapshot) {
  for (const LoadedFile &file : snapshot.files)
    for (const DefinedFunction &function :
         image.sourceFiles[file.source].functions)
      if (function.linkageName == "main")
        filesWithMain.insert(function.file);
  const DefinedFunction &point = image.pointOf(snapshot);
  isPointInHostFile = isHostFile(point.file);
  callers.insert("main");
  for (const StackFrame &frame : snapshot.callers)
    callers.insert(frame.function);
  callers.erase(point.linkageName);
}

bool LibraryScope::isHostFile(const std::string &file) const {
  return filesWithMain.contains(file) ||
         std::ranges::any_of(Path(file).parent_path(), [](const Path &folder) {
           return folder == "test" || folder == "tests";
         });
}

bool LibraryScope::contains(const std::string &file,
                            const std::string &linkageName) const {
  if (isStandardHeader(file))
    return false;
  return isPointInHostFile ? !callers.contains(linkageName) : !isHostFile(file);
}

} // namespace invivo::worker
