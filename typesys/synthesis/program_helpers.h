// The functions that a program needs beside a sequence's calls.
#pragma once

#include "typesys/synthesis/sequence.h"

namespace invivo::synthesis {

/// Makes the nth allocation from then on fail.
inline constexpr const char *failingFunction = "fail_allocation";

/// Such as return_one_3_times_then_zero.
std::string nameOfCallback(const Answers &answers);

/// The definitions of those that the statements use.
std::string programHelpers(const std::vector<std::string> &statements);

} // namespace invivo::synthesis
