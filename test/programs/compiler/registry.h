// Both registry files initialise this, and the linker keeps one's code.
#pragma once

#include <string>

inline std::string registryName(40, 'r');

const std::string &nameInOtherFile();
