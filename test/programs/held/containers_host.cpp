#include "containers.h"

int main() {
  const std::vector<char> bytes = {'h', 'e', 'l', 'l', 'o'};
  const std::vector<char> more = {'t', 'e', 'x', 't', 's'};
  return takeString("hello") + takeView("hello") + takeSpan(bytes) +
         takeVector(bytes) + takeRange(more.begin(), more.end()) - 5;
}
