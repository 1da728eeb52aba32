#include "jit/compiler/compile_files.h"

#include "capture/collector/code/library_scope.h"
#include "jit/compiler/compile.h"
#include "jit/compiler/moved_lines.h"
#include "jit/waypoints/options.h"
#include "typesys/support/compression.h"
#include "typesys/support/processors.h"

#include <atomic>
#include <numeric>
#include <thread>

namespace invivo {
namespace {

/// The point's name, where this file has to export it specially. One with a
/// binding is exported anyway, so points can share the object.
std::string entryIn(const Image &image, const Snapshot &snapshot,
                    std::size_t file) {
  const DefinedFunction &point = image.pointOf(snapshot);
  const auto isPoint = [&](const Binding &binding) {
    return binding.linkageName == point.linkageName && binding.ownAddress != 0;
  };
  return file == snapshot.pointFile &&
                 (point.isLocal ||
                  std::ranges::none_of(snapshot.files[file].bindings, isPoint))
             ? point.linkageName
             : "";
}

/// All that another file could call, not only what these drivers do, so that
/// the object serves any others too.
void addUnboundFunctions(const SourceFile &source, const LoadedFile &file,
                         const CompileOrder &order,
                         std::set<std::string> &entries) {
  std::set<std::string_view> bound;
  for (const Binding &binding : file.bindings)
    bound.insert(binding.linkageName);
  std::set<std::string_view> driven;
  for (const synthesis::Driver &driver : order.drivers->all)
    if (driver.file == order.file)
      driven.insert(driver.id.linkageName);
  for (const DefinedFunction &function : source.functions)
    if (!bound.contains(function.linkageName) &&
        (driven.contains(function.linkageName) ||
         !(function.isLocal || isStandardHeader(function.file))))
      entries.insert(function.linkageName);
}

/// Of addresses, compileFile reads only which are equal.
std::string describeInputs(const SourceFile &source, const LoadedFile &file,
                           const std::set<std::string> &entries) {
  std::string shape = contentId(Annexed::of(source.bitcode).frame);
  for (const std::string &entry : entries)
    shape += ' ' + entry;
  for (const std::string &function : file.renewal.leftOut)
    shape += '!' + function;
  for (const std::string &variable : file.renewal.variables)
    shape += '=' + variable;
  for (const DefinedFunction &function : source.functions)
    shape += function.check == DefinedFunction::Check::None ? '-' : '+';
  std::map<Address, std::size_t> groups;
  for (const Binding &binding : file.bindings)
    shape += fmt::format(
        " {} {} {} {}", binding.linkageName, binding.isOverridden(),
        binding.kind == Binding::Kind::ThreadLocal,
        groups.try_emplace(binding.address, groups.size()).first->second);
  return contentId(shape);
}

/// As far as they bear on this file.
std::string describeWaypoints(const SourceFile &source,
                              const WaypointOptions &options) {
  std::string shape;
  for (const WaypointOptions::Entry &domain : options.domains)
    shape += fmt::format("{}/{}/{} ", domain.name, domain.hash, !domain.hooks);
  std::set<std::string> files;
  for (const DefinedFunction &function : source.functions) {
    shape += options.isLibrary(function.file, function.linkageName) ? '+' : '-';
    files.insert(function.file);
  }
  for (const auto &[file, lines] : options.changed)
    if (files.contains(file))
      for (const std::uint32_t line : lines)
        shape += fmt::format(" {}:{}", file, line);
  return contentId(shape);
}

Result<CompiledFile> obtain(const Image &image, const Snapshot &snapshot,
                            const SourceFile &source, const CompileOrder &order,
                            const ObjectCache &cache,
                            const CompileObserver &observer) {
  const LoadedFile &file = snapshot.files[order.file];
  std::set<std::string> entries = file.renewal.entries;
  entries.insert(file.renewal.initialisers.begin(),
                 file.renewal.initialisers.end());
  if (std::string entry = entryIn(image, snapshot, order.file); !entry.empty())
    entries.insert(std::move(entry));
  if (order.drivers)
    addUnboundFunctions(source, file, order, entries);
  std::string inputs = describeInputs(source, file, entries);
  if (order.options.waypoints)
    inputs += describeWaypoints(source, *order.options.waypoints);
  const auto recipeFor = [&](Flavour flavour) {
    return fmt::format("{} {} {} {}", inputs, static_cast<int>(flavour),
                       order.options.checksUndefined,
                       order.options.tracingGate);
  };
  if (order.better)
    if (auto stored = cache.load(recipeFor(*order.better)))
      return std::move(*stored);
  const std::string recipe = recipeFor(order.options.flavour);
  if (auto stored = cache.load(recipe))
    return std::move(*stored);
  observer.onCompiling(order.file);
  const FileDescriptor claim = cache.claim(recipe);
  if (auto stored = cache.load(recipe))
    return std::move(*stored);
  auto compiled = compileFile(source, file, entries, order.options);
  if (!compiled)
    return fail("cannot compile '{}' from the image: {}; build that file with "
                "plain clang, so that it runs unchecked, and capture again",
                source.path, compiled.error().message);
  cache.store(recipe, *compiled);
  return compiled;
}

Result<CompiledFile> carryOut(const Image &image, const Snapshot &snapshot,
                              const CompileOrder &order,
                              const ObjectCache &cache,
                              const CompileObserver &observer) {
  const SourceFile &source =
      image.sourceFiles[snapshot.files[order.file].source];
  // A debugger reads the lines from the object, and domains choose by them.
  if (!source.replaced || source.replaced->captured.bitcode.empty() ||
      order.options.flavour == Flavour::Debugging || order.options.waypoints)
    return obtain(image, snapshot, source, order, cache, observer);
  CompiledFile file = INVIVO_TRY(obtain(
      image, snapshot, source.replaced->captured, order, cache, observer));
  moveLines(file, source.replaced->moves);
  return file;
}

} // namespace

Result<std::vector<CompiledFile>>
compileFiles(const Image &image, const Snapshot &snapshot,
             const std::vector<CompileOrder> &orders, const ObjectCache &cache,
             const CompileObserver &observer) {
  // Largest first, so that the threads finish together.
  std::vector<std::size_t> sequence(orders.size());
  std::iota(sequence.begin(), sequence.end(), 0);
  std::ranges::sort(sequence, std::greater(), [&](std::size_t index) {
    return image.sourceFiles[snapshot.files[orders[index].file].source]
        .bitcode.size();
  });

  std::vector<Result<CompiledFile>> results(orders.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> hasCompiled = false;
  const CompileObserver watcher{[&](std::size_t file) {
    hasCompiled = true;
    observer.onCompiling(file);
  }};
  {
    std::vector<std::jthread> threads(
        std::min(std::size_t{countProcessors()}, orders.size()));
    for (std::jthread &thread : threads)
      thread = std::jthread([&] {
        for (std::size_t i = next++; i < sequence.size(); i = next++) {
          results[sequence[i]] =
              carryOut(image, snapshot, orders[sequence[i]], cache, watcher);
          observer.onFileDone();
        }
      });
  }
  if (hasCompiled)
    cache.trim();
  std::vector<CompiledFile> files;
  files.reserve(results.size());
  for (Result<CompiledFile> &result : results)
    files.push_back(INVIVO_TRY(std::move(result)));
  return files;
}

} // namespace invivo
