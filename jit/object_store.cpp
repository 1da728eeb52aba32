#include "jit/object_store.h"

#include "capture/image/archive.h"
#include "capture/image/compression.h"
#include "jit/compile.h"

#include <fcntl.h>
#include <sys/file.h>

#include <atomic>
#include <numeric>
#include <thread>

namespace invivo {

INVIVO_FIELDS(LinkedCode::Global, v.name, v.size, v.padding, v.isWritable)
INVIVO_FIELDS(CompiledFile::Export, v.linkageName, v.symbol, v.isDefinition)
INVIVO_FIELDS(CompiledFile::Global, v.symbol, v.shape)
INVIVO_FIELDS(CompiledFile::Block, v.lines, v.dominator, v.branchLine,
              v.callees)
INVIVO_FIELDS(CompiledFile::Loop, v.header, v.firstLine, v.lastLine)
INVIVO_FIELDS(CompiledFile::FunctionLines, v.linkageName, v.file, v.blocks,
              v.loops)
INVIVO_FIELDS(CompiledFile::LineMark, v.line, v.mark, v.writeMark)
INVIVO_FIELDS(CompiledFile, v.object, v.exports, v.globals, v.counterCount,
              v.lines, v.checksums, v.lineMarks, v.cycles, v.helpers,
              v.withNullArguments)

namespace {

/// Covers all that compileFile reads. Of addresses, that is which are equal.
std::string cacheKey(const SourceFile &source, const LoadedFile &file,
                     const std::string &entry, CodeOptions options) {
  std::string shape =
      fmt::format("{} {} {} {}", contentId(source.bitcode), entry,
                  static_cast<int>(options.flavour), options.checksUndefined);
  std::map<Address, std::size_t> groups;
  for (const Binding &binding : file.bindings)
    shape += fmt::format(
        " {} {} {}", binding.linkageName, binding.isOverridden(),
        groups.try_emplace(binding.address, groups.size()).first->second);
  return contentId(shape);
}

/// So that workers which start together share the work. It polls, since a
/// worker that sleeps is taken for a hung one.
FileDescriptor claimFile(const Path &path) {
  FileDescriptor claim(open((path.string() + ".lock").c_str(),
                            O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
  while (flock(claim.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return claim;
}

Result<CompiledFile> compileCached(const Image &image, const Snapshot &snapshot,
                                   std::size_t index, CodeOptions options,
                                   const Path &cacheFolder,
                                   const CompileObserver &observer) {
  const LoadedFile &file = snapshot.files[index];
  const SourceFile &source = image.sourceFiles[file.source];
  // One with a binding is exported anyway, so points can share the object.
  std::string entry = image.pointOf(snapshot).linkageName;
  if (index != snapshot.pointFile ||
      (!image.pointOf(snapshot).isLocal &&
       std::ranges::any_of(file.bindings, [&](const Binding &binding) {
         return binding.linkageName == entry && binding.ownAddress != 0;
       })))
    entry.clear();
  const Path cached = cacheFolder / cacheKey(source, file, entry, options);
  const auto load = [&] {
    return readFile(cached, maxUncompressedSize)
        .and_then(fromBytes<CompiledFile>);
  };
  if (auto stored = load())
    return stored;
  observer.onCompiling(index);
  const FileDescriptor claim = claimFile(cached);
  if (auto stored = load())
    return stored;
  auto compiled = compileFile(source, file.bindings, entry, options);
  if (!compiled)
    return fail("cannot compile '{}' from the image: {}; build that file with "
                "plain clang, so that it runs unchecked, and capture again",
                source.path, compiled.error().message);
  INVIVO_TRY(writeFile(cached, toBytes(*compiled), Readers::Owner, Flush::No));
  return compiled;
}

} // namespace

Result<std::vector<CompiledFile>>
compileSnapshot(const Image &image, const Snapshot &snapshot,
                CodeOptions options, const Path &cacheFolder,
                const CompileObserver &observer) {
  // Largest first, so that the threads finish together.
  std::vector<std::size_t> order(snapshot.files.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t index) {
    return image.sourceFiles[snapshot.files[index].source].bitcode.size();
  });

  std::vector<Result<CompiledFile>> results(order.size());
  std::atomic<std::size_t> next = 0;
  {
    std::vector<std::jthread> threads(std::clamp<std::size_t>(
        std::thread::hardware_concurrency(), 1, order.size()));
    for (std::jthread &thread : threads)
      thread = std::jthread([&] {
        for (std::size_t i = next++; i < order.size(); i = next++) {
          results[order[i]] = compileCached(image, snapshot, order[i], options,
                                            cacheFolder, observer);
          observer.onFileDone();
        }
      });
  }
  std::vector<CompiledFile> files;
  files.reserve(results.size());
  for (Result<CompiledFile> &result : results)
    files.push_back(INVIVO_TRY(std::move(result)));
  return files;
}

} // namespace invivo
