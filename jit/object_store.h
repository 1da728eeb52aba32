// Compiles all of a snapshot's files on every core, through a folder in which
// the workers of one command keep what they have compiled.
#pragma once

#include "capture/image/image.h"
#include "jit/compiled_file.h"

#include <functional>

namespace invivo {

/// One for each of `snapshot.files`. `onFileDone` is called on any thread.
Result<std::vector<CompiledFile>>
compileSnapshot(const Image &image, const Snapshot &snapshot, Flavour flavour,
                const Path &cacheFolder,
                const std::function<void()> &onFileDone);

} // namespace invivo
