/* The terminator may be read. */
#include "program.h"

#include <string>

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  std::string text(64, 'a');
  text.resize(40);
  return text[40 + over]; /* container-overflow */
}
