// The constants that an input may have to contain.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// Of the library's files that the unchanged call has run, or drivers may.
std::vector<std::string> wordsOf(const Session &session);

} // namespace invivo::worker
