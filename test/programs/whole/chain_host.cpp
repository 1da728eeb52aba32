// It counts on its own file, as a test does.
#include "chain.h"

#include <cstdio>

int main(int count, char **arguments) {
  std::FILE *file = count == 2 ? std::fopen(arguments[1], "r") : nullptr;
  if (!file)
    return 2;
  return makeChain(std::getc(file) - '0')->next()->next()->next() ? 1 : 0;
}
