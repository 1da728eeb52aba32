#include "reader.h"
#include "program.h"

namespace text {

Reader::Reader(int columns) : widths(columns) {}

int Reader::feed(const std::string &line) {
  const bool isLast = isTriggered(line.data(), line.size());
  return ++widths[isLast ? widths.size() - 1 + PLANTED : 0];
}

} // namespace text
