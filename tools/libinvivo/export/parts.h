// The files of an exported target.
#pragma once

#include "capture/image/image.h"

namespace invivo::exporting {

/// An image of that snapshot alone, with no bitcode, and zeros in `blanked`.
std::string excerptOf(const Image &image, std::size_t snapshot,
                      const std::vector<AddressRange> &blanked);

/// A zip file of the inputs, by their names. The same inputs give the same
/// bytes.
Result<std::string> archiveOf(const std::map<std::string, Path> &inputs,
                              const Path &scratch);

} // namespace invivo::exporting
