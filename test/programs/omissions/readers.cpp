// Data enters by three ways that are not mutated, and by one that is.
#include <cstdio>
#include <istream>

namespace {

int weigh(int letter) {
  if (letter == '@')
    return 7;
  return 1;
}

} // namespace

int countKeys(std::istream &in) {
  int count = 0;
  for (char letter = 0; in.get(letter);)
    count += weigh(letter);
  return count;
}

int pullAll(int (*readByte)()) { return readByte() + readByte(); }

int takeInput() { return std::getchar() == EOF ? 0 : 1; }

int parseName(const char *name) { return *name == 'x' ? name[1] : 0; }
