// What synthesized calls have written, which is fit to be read again.
#pragma once

#include "typesys/synthesis/transcript.h"

namespace invivo::sandbox {

/// Of the last execution: its outputs, the texts that it returned, and its
/// files.
std::vector<std::string>
collectOutputs(const synthesis::Drivers &drivers,
               const synthesis::Sequence &sequence,
               const synthesis::Transcript &transcript);

} // namespace invivo::sandbox
