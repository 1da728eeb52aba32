// The buffers, strings and files of an input, be it of a call or of a sequence.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

/// One of an input's data, and the input with other bytes for it.
struct Datum {
  std::string bytes;
  std::size_t elementSize;
  std::function<std::string(std::string)> inputWith;
};

std::vector<Datum> dataOf(const Session &session, std::string_view input);

} // namespace invivo::worker
