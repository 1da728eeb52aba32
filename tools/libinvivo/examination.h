// One input's finding and report, from fresh workers. A campaign and a replay
// both get theirs here, so that the two agree.
#pragma once

#include "capture/image/image.h"
#include "tools/worker/protocol.h"

#include <functional>

namespace invivo {

using RunTask = std::function<Result<worker::Reply>(const worker::Request &)>;

Result<worker::Reply> examine(worker::Request request, const RunTask &run);

/// For a shell.
std::string replayCommand(const Path &image, const std::vector<Path> &code,
                          const Path &input);

/// Adds to the report of a stored finding its ID, and how to replay it.
void addDirections(worker::Finding &finding, const Image &image,
                   const Path &input);
std::string withoutDirections(std::string report);

} // namespace invivo
