#pragma once

#include "typesys/support/result.h"

namespace invivo {

/// Fails for the bitcode of a later LLVM, which ours might misread.
Result<> checkProducer(std::string_view compressedBitcode);

} // namespace invivo
