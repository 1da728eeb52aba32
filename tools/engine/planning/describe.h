// What can be said of an image or a build without running it.
#pragma once

#include "capture/image/image.h"
#include "tools/model/image_description.h"

namespace invivo {

Result<ImageDescription> inspect(const Image &image);

/// Of an image, or of a program, library or object from invivo-cc.
Result<Ranking> rankPoints(const Path &path);

} // namespace invivo
