// The files of an exported target.
#pragma once

#include "capture/image/image.h"
#include "tools/worker/protocol.h"

namespace invivo::exporting {

/// An image of that snapshot alone, with no bitcode, and without the values
/// that the worker has found unneeded.
std::string excerptOf(const Image &image, std::size_t snapshot,
                      const worker::Reply &secrets);

/// A zip file of the inputs, by their names. The same inputs give the same
/// bytes.
Result<std::string> archiveOf(const std::map<std::string, Path> &inputs,
                              const Path &scratch);

} // namespace invivo::exporting
