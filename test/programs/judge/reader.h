#pragma once

#include <string>
#include <vector>

namespace text {

class Reader {
public:
  explicit Reader(int columns);
  int feed(const std::string &line);

private:
  std::vector<int> widths;
};

} // namespace text
