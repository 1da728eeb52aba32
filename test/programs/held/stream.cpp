#include "word.h"

#include <istream>
#include <string>

int countWords(std::istream &in) {
  std::string line;
  std::getline(in, line);
  return copyWord(line.data(), line.size());
}
