// Shows a campaign's progress on standard error: a table that is redrawn on a
// terminal, and a plain line now and then in a log.
#pragma once

#include "tools/model/progress.h"

#include <chrono>

namespace invivo::console {

class ProgressDisplay {
public:
  ProgressDisplay();

  void show(const Progress &progress);
  /// Before anything else is written.
  void clear();

private:
  std::string erasure() const;

  bool isTerminal;
  bool hasColour;
  std::size_t drawnRows = 0;
  std::chrono::steady_clock::time_point nextShowing;
};

} // namespace invivo::console
