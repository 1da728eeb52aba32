// CONTAINER is the parameter's type. Growing it has to work as for any other.
#include "program.h"

#include <span>
#include <string>
#include <string_view>
#include <vector>

#ifndef CONTAINER
#define CONTAINER std::string
#endif

struct Reader {
  int calls = 0;

  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  std::string parse(CONTAINER input) {
    ++calls;
    if (isTriggered(input.data(), input.size()))
      return {1, *(input.data() + input.size() * (1 + 20 * PLANTED) - 1)};
    return {input.begin(), input.end()};
  }
};

int main() {
  const std::string_view text = "hello";
  return Reader()
      .parse(std::decay_t<CONTAINER>(text.begin(), text.end()))
      .empty();
}
