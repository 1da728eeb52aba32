#include "program.h"

#include <string>

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  std::string text = "abc";
  return text[3 + over]; /* container-overflow */
}
