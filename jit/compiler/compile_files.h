// Compiles a snapshot's files on every core, or takes them from the cache.
#pragma once

#include "capture/image/image.h"
#include "jit/compiler/object_cache.h"

#include <functional>

namespace invivo {

struct CompileOrder {
  /// Among the snapshot's files.
  std::size_t file = 0;
  CodeOptions options;
  /// Taken instead if the cache has it.
  std::optional<Flavour> better;
  /// The plan's drivers, which may call functions that the linker dropped from
  /// the native code.
  const synthesis::Drivers *drivers = nullptr;
};

/// Called on any thread.
struct CompileObserver {
  /// With an index among the snapshot's files, unless that one is cached.
  std::function<void(std::size_t)> onCompiling;
  std::function<void()> onFileDone;
};

/// One for each order.
Result<std::vector<CompiledFile>>
compileFiles(const Image &image, const Snapshot &snapshot,
             const std::vector<CompileOrder> &orders, const ObjectCache &cache,
             const CompileObserver &observer);

} // namespace invivo
