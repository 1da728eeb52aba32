// The results of the commands, for people.
#pragma once

#include "tools/libinvivo/json.h"

namespace invivo::engine {

std::string describe(const ImageDescription &image);
std::string describe(const std::vector<ReplayResult> &results);
std::string describe(const Reports &reports);
std::string describe(const std::vector<ExportedTarget> &targets);
/// `code` is what its inputs are to be replayed on.
std::string describe(const Summary &summary, const Path &folder,
                     const std::vector<Path> &code);
std::string describe(const Regression &regression,
                     const std::vector<Path> &code);

} // namespace invivo::engine
