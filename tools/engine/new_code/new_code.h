// Opens images with their own code or with that of a newer build.
#pragma once

#include "capture/image/image.h"

#include <functional>
#include <span>

namespace invivo {

/// `binaries` are rebuilt programs, libraries or objects. An error where a
/// captured state does not fit them, and a note where it may not.
Result<> takeNewCode(std::span<Image> images, const std::vector<Path> &binaries,
                     const Notify &onNote);

/// Opens each image once, checks that this processor can run it, and applies
/// the exclusions and the new code.
Result<std::vector<Image>> openToRun(const std::vector<Path> &paths,
                                     const std::vector<Path> &binaries,
                                     const Exclusions &excluded,
                                     const Notify &onNote);

/// The programs and libraries of those images that have been built anew, where
/// they were at the capture.
std::vector<Path> findRebuilt(std::span<const Image> images,
                              const Notify &onNote);

} // namespace invivo
