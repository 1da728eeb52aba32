// Compiles all of a snapshot's files on every core, through a folder in which
// the workers of one command keep what they have compiled.
#pragma once

#include "capture/image/image.h"
#include "jit/compiled_file.h"

#include <functional>

namespace invivo {

/// Called on any thread.
struct CompileObserver {
  /// With an index among the snapshot's files, unless that one is cached.
  std::function<void(std::size_t)> onCompiling;
  std::function<void()> onFileDone;
};

/// One for each of `snapshot.files`. `onFileDone` is called on any thread.
Result<std::vector<CompiledFile>>
compileSnapshot(const Image &image, const Snapshot &snapshot,
                CodeOptions options, const Path &cacheFolder,
                const CompileObserver &observer);

} // namespace invivo
