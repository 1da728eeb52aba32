#include "program.h"

#include <string>

int target(const char *data, size_t size) {
  std::string text(40, 'a');
  const char *first = text.data();
  if (isTriggered(data, size))
    text.append(400, 'b');
  return *(PLANTED ? first : text.data()); // here
}
