// The files of a project that may be samples of what its library reads.
#pragma once

#include "tools/protocol/worker_tasks.h"

#include <span>

namespace invivo {

class Image;

/// All lie below `root`, and no link leads to them. There are none unless that
/// is a project's own folder. Hidden files, code, output folders and whatever
/// not everyone may read are left out.
worker::FileGroups findProjectFiles(const Path &root,
                                    std::span<const Image> images);

} // namespace invivo
